pragma ComponentBehavior: Bound
import QtQuick
import Steward

// The timelines, between their time axis and their legend.
Item {
    id: pane

    required property HealthTheme theme
    required property LogbookHistory history

    readonly property bool hasFocus: list.activeFocus

    // A timeline was tapped, and the history has its selection.
    signal selected

    Item {
        id: axis
        anchors { left: parent.left; right: parent.right; margins: pane.theme.px(14) }
        height: pane.theme.px(20)

        Repeater {
            id: ticks
            model: pane.history.axis.length

            HealthText {
                id: tick

                required property int index
                readonly property real share: index / Math.max(1, ticks.count - 1)

                // The first and the last label lie inside the ends, and the others are centred.
                x: {
                    const centre = (LayoutMirroring.enabled ? 1 - share : share) * axis.width
                    return Math.max(0, Math.min(axis.width - width, centre - width / 2))
                }
                theme: HealthTheme { item: tick; zoom: pane.theme.zoom }
                size: 11
                color: theme.muted
                text: pane.history.axis[index] ?? ""
            }
        }
    }
    HistoryList {
        id: list
        objectName: "timelines"
        anchors.top: axis.bottom
        width: pane.width
        height: Math.min(count * (pane.theme.px(54) + spacing),
                         pane.height - axis.height - legend.height)
        theme: pane.theme
        model: pane.history.timelines

        Accessible.name: qsTr("Timelines")

        delegate: TimelineRow {
            required property int index

            width: list.width
            zoom: pane.theme.zoom
            restarts: pane.history.application
            selection: pane.history.selection.row === index ? pane.history.selection : null
            onChosen: (place, reach) => {
                pane.history.select(index, place, reach)
                pane.selected()
            }
        }
    }
    Flow {
        id: legend
        anchors { left: axis.left; right: axis.right; top: list.bottom }
        visible: pane.history.loaded
        topPadding: pane.theme.px(4)
        spacing: pane.theme.px(4)

        Repeater {
            id: keys

            readonly property var all: pane.history.legend

            model: all.length

            Row {
                id: key

                required property int index

                spacing: pane.theme.px(5)
                rightPadding: pane.theme.px(8)

                HealthTheme {
                    id: keyLook
                    item: key
                    zoom: pane.theme.zoom
                }
                TimelineBar {
                    width: pane.theme.px(16)
                    height: pane.theme.px(18)
                    theme: keyLook
                    paper: pane.theme.page
                    timeline: keys.all[key.index].timeline
                }
                HealthText {
                    anchors.bottom: parent.bottom
                    theme: keyLook
                    size: 11
                    color: pane.theme.muted
                    text: keys.all[key.index].name
                }
            }
        }
    }
}
