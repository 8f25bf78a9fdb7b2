import QtQuick
import QtQuick.Templates as T

// A button that also answers Enter and screen readers. Its `text` is never used, because styles
// and shortcuts would interpret it.
T.AbstractButton {
    id: button

    required property HealthTheme theme
    property bool outlined: false
    // Unlike visualFocus, it also holds when a list moves the focus for an arrow key.
    // qmllint disable
    readonly property bool showsFocus: activeFocus && focusReason !== Qt.MouseFocusReason
    // For handing the focus on, so that it shows only to someone who uses the keys.
    readonly property int nextFocusReason: showsFocus ? Qt.TabFocusReason : Qt.MouseFocusReason
    // qmllint enable

    hoverEnabled: true

    Accessible.role: Accessible.Button
    Accessible.onPressAction: clicked()
    Keys.onReturnPressed: clicked()
    Keys.onEnterPressed: clicked()

    background: Rectangle {
        radius: button.theme.px(button.outlined ? 8 : 10)
        color: Qt.alpha(button.theme.ink, button.down ? 0.1 : button.hovered ? 0.04 : 0)
        border.width: button.showsFocus ? button.theme.px(2) : button.outlined ? 1 : 0
        border.color: button.showsFocus ? button.theme.ink : button.theme.muted
    }
}
