import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts

// Causes a fault, or cures it. It is red while the fault lasts.
Button {
    id: button

    property bool faulty

    Layout.fillWidth: true
    implicitWidth: 160
    implicitHeight: 44
    opacity: enabled ? 1 : 0.4

    contentItem: PlainText {
        text: button.text
        color: button.faulty ? Theme.card : Theme.ink
        horizontalAlignment: Text.AlignHCenter
        verticalAlignment: Text.AlignVCenter
    }
    background: Rectangle {
        radius: 8
        color: Qt.darker(button.faulty ? Theme.bad : Theme.page, button.down ? 1.15 : 1)
        border.color: button.visualFocus ? Theme.ink : Theme.line
    }
}
