import QtQuick
import Steward

// One service on the history page: its name, its availability and its timeline.
Rectangle {
    id: row

    required property var values
    property alias zoom: look.zoom
    property alias restarts: bar.restarts

    implicitHeight: look.px(54)
    radius: look.px(10)
    color: look.card
    border.width: activeFocus ? look.px(2) : 1
    border.color: activeFocus ? look.ink : look.line
    activeFocusOnTab: ListView.isCurrentItem || activeFocus

    Accessible.role: Accessible.ListItem
    Accessible.name: name.text
    Accessible.description: summary.text

    HealthTheme {
        id: look
        item: row
    }
    HealthText {
        id: name
        anchors { left: bar.left; right: summary.left; rightMargin: look.px(12) }
        y: look.px(5)
        theme: look
        size: 14
        font.weight: Font.DemiBold
        text: row.values?.name ?? ""
    }
    HealthText {
        id: summary
        anchors { right: bar.right; baseline: name.baseline }
        theme: look
        color: look.muted
        text: row.values?.summary ?? ""
    }
    TimelineBar {
        id: bar
        objectName: "bar"
        anchors { left: parent.left; right: parent.right; bottom: parent.bottom }
        anchors { margins: look.px(14); bottomMargin: look.px(7) }
        theme: look
        timeline: row.values?.timeline ?? null
    }
}
