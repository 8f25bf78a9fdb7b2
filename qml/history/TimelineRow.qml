import QtQuick
import Steward

// One service on the history page: its name, its availability and its timeline.
Rectangle {
    id: row

    required property var values
    property alias zoom: look.zoom
    property alias restarts: bar.restarts
    // As LogbookHistory gives it, if it is on this row.
    property var selection: null

    // Both are shares of the timeline's width: where it was tapped, and how far a finger may miss.
    signal chosen(real place, real reach)

    function chooseWhole() {
        chosen(-1, 0)
    }

    implicitHeight: look.px(54)
    radius: look.px(10)
    color: look.card
    border.width: activeFocus ? look.px(2) : 1
    border.color: activeFocus || selection ? look.ink : look.line
    activeFocusOnTab: ListView.isCurrentItem || activeFocus

    Accessible.role: Accessible.ListItem
    Accessible.name: name.text
    Accessible.description: summary.text
    Accessible.onPressAction: chooseWhole()
    Keys.onSpacePressed: chooseWhole()
    Keys.onReturnPressed: chooseWhole()
    Keys.onEnterPressed: chooseWhole()

    TapHandler {
        onTapped: eventPoint => {
            const share = (eventPoint.position.x - bar.x) / bar.width
            row.chosen(bar.mirrored ? 1 - share : share, look.px(22) / bar.width)
        }
    }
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

        Rectangle {
            readonly property real start: row.selection?.start ?? 0
            readonly property real end: row.selection?.end ?? 0

            objectName: "outline"
            anchors { left: parent.left; top: parent.top; bottom: parent.bottom }
            anchors { leftMargin: start * bar.width - look.px(5); bottomMargin: -look.px(4) }
            anchors.topMargin: look.px(3)
            width: (end - start) * bar.width + look.px(9)
            visible: end > 0
            radius: look.px(4)
            color: "transparent"
            border { color: look.ink; width: look.px(2) }
        }
    }
}
