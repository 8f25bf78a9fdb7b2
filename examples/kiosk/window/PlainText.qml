import QtQuick

// Barcodes and error messages come from outside, so they must never be read as markup.
Text {
    textFormat: Text.PlainText
    elide: Text.ElideRight
    color: Theme.ink
    font.pixelSize: 15
}
