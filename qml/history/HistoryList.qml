import QtQuick
import QtQuick.Templates as T

// A list on the history page, with a scroll bar beside it.
RowList {
    id: list

    required property HealthTheme theme

    spacing: theme.px(4)
    // A row that waits to be used again would stay a stop for Tab.
    reuseItems: false

    T.ScrollBar.vertical: T.ScrollBar {
        id: scrollBar
        parent: list.parent
        anchors { left: list.right; top: list.top; bottom: list.bottom }
        anchors.leftMargin: list.theme.px(2)
        width: list.theme.px(4)
        onPressedChanged: list.keptIndex = -1
        visible: list.visible && size > 0 && size < 1
        minimumSize: Math.min(1, 44 / Math.max(1, height))

        contentItem: Rectangle {
            radius: width / 2
            color: Qt.alpha(list.theme.ink, scrollBar.pressed ? 0.7 : 0.4)
        }
    }
}
