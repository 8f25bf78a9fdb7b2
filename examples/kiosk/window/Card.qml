import QtQuick
import QtQuick.Layouts

// A titled panel that lays its children out in a column.
Rectangle {
    property alias title: heading.text
    default property alias content: column.data

    Layout.fillWidth: true
    implicitHeight: column.implicitHeight + 2 * column.anchors.margins
    radius: 10
    color: Theme.card
    border.color: Theme.line

    ColumnLayout {
        id: column
        anchors.fill: parent
        anchors.margins: 18
        spacing: 12

        PlainText {
            id: heading
            color: Theme.muted
            font.pixelSize: 12
            font.bold: true
            font.letterSpacing: 1
            font.capitalization: Font.AllUppercase
        }
    }
}
