import QtQuick

Rectangle {
    id: button

    property alias text: label.text
    signal clicked

    implicitWidth: label.implicitWidth + 32
    implicitHeight: 36
    radius: 6
    color: !enabled ? "#8793a1" : activeFocus ? "#163a78" : "#2458b3"
    activeFocusOnTab: true
    Keys.onSpacePressed: clicked()

    PlainText {
        id: label
        anchors.centerIn: parent
        color: "white"
    }
    TapHandler {
        onTapped: button.clicked()
    }
}
