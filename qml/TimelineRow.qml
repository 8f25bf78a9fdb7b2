import QtQuick
import Steward

// One service on the history page: its name, its availability and its timeline.
Rectangle {
    id: row

    required property HealthTheme theme
    required property var values
    property alias restarts: bar.restarts

    implicitHeight: theme.px(54)
    radius: theme.px(10)
    color: theme.card
    border.width: activeFocus ? theme.px(2) : 1
    border.color: activeFocus ? theme.ink : theme.line
    activeFocusOnTab: ListView.isCurrentItem || activeFocus

    Accessible.role: Accessible.ListItem
    Accessible.name: name.text
    Accessible.description: summary.text

    HealthText {
        id: name
        anchors { left: bar.left; right: summary.left; rightMargin: row.theme.px(12) }
        y: row.theme.px(5)
        theme: row.theme
        size: 14
        font.weight: Font.DemiBold
        text: row.values?.name ?? ""
    }
    HealthText {
        id: summary
        anchors { right: bar.right; baseline: name.baseline }
        theme: row.theme
        color: row.theme.muted
        text: row.values?.summary ?? ""
    }
    TimelineBar {
        id: bar
        objectName: "bar"
        anchors { left: parent.left; right: parent.right; bottom: parent.bottom }
        anchors { margins: row.theme.px(14); bottomMargin: row.theme.px(7) }
        theme: row.theme
        timeline: row.values?.timeline ?? null
    }
}
