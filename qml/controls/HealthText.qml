import QtQuick

// Names and messages come from outside, so they must never be read as markup.
Text {
    required property HealthTheme theme
    property real size: 13
    property bool wraps: false

    textFormat: Text.PlainText
    color: theme.ink
    font.pixelSize: theme.px(size)
    horizontalAlignment: Text.AlignLeft // Explicit, so that it follows LayoutMirroring.
    wrapMode: wraps ? Text.Wrap : Text.WrapAnywhere
    maximumLineCount: wraps ? 200 : 1
    elide: Text.ElideRight

    // Screen readers skip a single line, because the row or banner around it has the same words.
    Accessible.ignored: !wraps
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
