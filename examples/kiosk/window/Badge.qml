import QtQuick

Rectangle {
    property alias text: label.text

    implicitWidth: Math.max(100, label.implicitWidth + 28)
    implicitHeight: 28
    radius: height / 2

    PlainText {
        id: label
        anchors.centerIn: parent
        color: Theme.card
        font.pixelSize: 13
        font.bold: true
    }
}
