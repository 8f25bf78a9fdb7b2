import QtQuick
import QtQuick.Controls.Basic

// A button on the dark bar at the top of the window.
Button {
    id: button

    implicitWidth: 120
    implicitHeight: 44

    contentItem: PlainText {
        text: button.text
        color: Theme.headerInk
        horizontalAlignment: Text.AlignHCenter
        verticalAlignment: Text.AlignVCenter
    }
    background: Rectangle {
        radius: 8
        color: Qt.alpha(Theme.headerInk, button.down ? 0.25 : 0.12)
        border.width: button.visualFocus ? 2 : 0
        border.color: Theme.headerInk
    }
}
