import QtQuick
import QtQuick.Layouts

Rectangle {
    property alias text: input.text
    property alias echoMode: input.echoMode
    property alias hint: hint.text

    Layout.fillWidth: true
    implicitHeight: 36
    radius: 6
    border.color: input.activeFocus ? "#2458b3" : "#b9c2cd"

    TextInput {
        id: input
        anchors { fill: parent; leftMargin: 10; rightMargin: 10 }
        verticalAlignment: TextInput.AlignVCenter
        activeFocusOnTab: true
        clip: true
        font.pixelSize: 14
    }
    PlainText {
        id: hint
        anchors.fill: input
        verticalAlignment: Text.AlignVCenter
        visible: input.text === ""
        color: "#66717f"
    }
}
