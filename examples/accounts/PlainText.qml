import QtQuick

// Names and error messages come from outside, so they must never be read as markup.
Text {
    textFormat: Text.PlainText
    elide: Text.ElideRight
    color: "#1d2733"
    font.pixelSize: 14
}
