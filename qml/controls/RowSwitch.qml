import QtQuick

// A switch that shows `isOn`, and leaves it to `clicked` to change that. It is never green, because
// a service that is switched on may still be down.
RowButton {
    id: control

    property bool isOn: false

    implicitWidth: track.width + label.width + theme.px(32)
    outlined: true
    checkable: true
    checked: isOn

    Accessible.role: Accessible.CheckBox
    Accessible.onToggleAction: clicked()
    // A click has flipped `checked`, but the request may yet be refused.
    onClicked: checked = Qt.binding(() => control.isOn)

    TextMetrics {
        id: onWord
        font: label.font
        text: qsTr("On")
    }
    TextMetrics {
        id: offWord
        font: label.font
        text: qsTr("Off")
    }
    HealthText {
        id: label
        anchors { left: parent.left; verticalCenter: parent.verticalCenter }
        anchors.leftMargin: control.theme.px(12)
        width: Math.ceil(Math.max(onWord.advanceWidth, offWord.advanceWidth)) + 1
        theme: control.theme
        font.weight: Font.DemiBold
        text: control.isOn ? onWord.text : offWord.text
    }
    Rectangle {
        id: track
        anchors { right: parent.right; verticalCenter: parent.verticalCenter }
        anchors.rightMargin: control.theme.px(12)
        width: control.theme.px(36)
        height: control.theme.px(20)
        radius: height / 2
        color: control.isOn ? control.theme.ink : "transparent"
        border.color: control.isOn ? control.theme.ink : control.theme.muted

        Rectangle {
            readonly property real gap: (track.height - height) / 2

            anchors.left: parent.left
            anchors.leftMargin: control.isOn ? track.width - width - gap : gap
            y: gap
            width: track.height - 2 * control.theme.px(3)
            height: width
            radius: height / 2
            color: control.isOn ? control.theme.card : control.theme.muted
        }
    }
}
