import QtQuick
import Steward

// Stands in for a row's buttons until it is answered. Cancel is where the switch was, so that a
// double tap switches nothing off.
Item {
    id: question

    required property HealthTheme theme
    required property string service
    // The width of the switch, which Cancel has to cover.
    required property real switchWidth

    signal answered(bool confirmed, int focusReason)

    function takeFocus(reason: int) {
        cancel.forceActiveFocus(reason)
    }

    implicitHeight: Math.max(words.height, cancel.height)

    Keys.onEscapePressed: answered(false, (confirm.activeFocus ? confirm : cancel).nextFocusReason)

    HealthText {
        id: words
        anchors { left: parent.left; right: confirm.left; verticalCenter: parent.verticalCenter }
        anchors.rightMargin: question.theme.px(8)
        theme: question.theme
        wraps: true
        font.weight: Font.DemiBold
        text: qsTr("Switch it off? Whatever needs it will stop working.")
    }
    LabelledButton {
        id: confirm
        objectName: "confirm"
        anchors { right: cancel.left; top: parent.top; rightMargin: question.theme.px(8) }
        theme: question.theme
        label: qsTr("Switch off")
        labelColor: theme.tone(Health.Unhealthy, false)
        Accessible.name: HealthWords.shortened(qsTr("Switch off %1").arg(question.service))
        onClicked: question.answered(true, nextFocusReason)
    }
    LabelledButton {
        id: cancel
        objectName: "cancel"
        anchors { right: parent.right; top: parent.top }
        width: Math.max(implicitWidth, question.switchWidth)
        theme: question.theme
        label: qsTr("Cancel")
        Accessible.description: words.text
        onClicked: question.answered(false, nextFocusReason)
    }
}
