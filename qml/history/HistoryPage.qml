pragma ComponentBehavior: Bound
import QtQuick
import Steward

// The tabs of a dashboard that has a logbook, and under them the history while it is open.
// Each delegate has a theme of its own, because it may outlive the page's for a moment.
Item {
    id: page

    required property HealthTheme theme
    property AbstractLogbook logbook: null
    property bool wanted: false

    readonly property bool open: wanted && logbook !== null
    // The room that the dashboard's other page leaves for the tabs.
    readonly property real tabsHeight: logbook !== null ? tabs.height + theme.px(4) : 0
    readonly property bool isNarrow: width < theme.px(520)

    visible: logbook !== null

    LogbookHistory {
        id: records
        objectName: "records"
        logbook: page.open && page.visible ? page.logbook : null
    }

    HistoryChoice {
        id: tabs
        anchors.left: parent.left
        theme: page.theme
        tight: page.isNarrow
        names: [qsTr("Status"), qsTr("History")]
        current: page.open ? 1 : 0
        onChosen: index => page.wanted = index === 1
    }
    Item {
        id: body

        // Timelines and failures are side by side, or one above the other, or take turns.
        readonly property bool isWide: width >= page.theme.px(900)
        readonly property bool takesTurns: !isWide && height < page.theme.px(480)
        readonly property real contentTop: page.tabsHeight + (problem.visible ? problem.height : 0)

        anchors.fill: parent
        visible: page.open
        enabled: page.open

        HistoryChoice {
            id: turn
            anchors { right: period.left; rightMargin: page.theme.px(16) }
            visible: body.takesTurns
            theme: page.theme
            tight: page.isNarrow
            names: [qsTr("Timelines"), qsTr("Failures")]
            onChosen: index => current = index
        }
        HistoryChoice {
            id: period

            readonly property var hours: [1, 24, 7 * 24]

            anchors.right: parent.right
            theme: page.theme
            tight: page.isNarrow
            names: [qsTr("Hour"), qsTr("Day"), qsTr("Week")]
            current: hours.indexOf(records.hours)
            onChosen: index => records.hours = hours[index]
        }
        HealthText {
            id: problem
            y: page.tabsHeight
            width: parent.width
            visible: records.problem !== ""
            bottomPadding: page.theme.px(6)
            theme: page.theme
            wraps: true
            maximumLineCount: 2
            color: page.theme.tone(Health.Unhealthy, false)
            text: qsTr("The history may be incomplete: %1").arg(records.problem)
        }
        TimelinePane {
            id: timelines
            anchors.left: parent.left
            y: body.contentTop
            width: body.isWide ? Math.round(body.width * 0.55) : body.width
            height: Math.round((body.height - y) * (body.isWide || body.takesTurns ? 1 : 0.58))
            visible: !body.takesTurns || turn.current === 0
            theme: page.theme
            history: records
            onSelected: {
                const hadFocus = timelines.hasFocus
                turn.current = 1
                failures.forceLayout()
                // With only one to choose from, spare the second tap.
                const only = failures.count === 1 ? failures.itemAtIndex(0) as FailureRow : null
                failures.opened = only ? [only.values.id] : []
                if (hadFocus && body.takesTurns)
                    showAll.forceActiveFocus()
            }
        }
        HealthText {
            id: heading
            anchors { left: failures.left; right: failures.right; margins: page.theme.px(14) }
            y: body.isWide || body.takesTurns ? body.contentTop
                                              : timelines.y + timelines.height + page.theme.px(10)
            height: showAll.visible ? showAll.height + page.theme.px(4) : page.theme.px(20)
            rightPadding: showAll.visible && !LayoutMirroring.enabled ? showAll.width : 0
            leftPadding: showAll.visible && LayoutMirroring.enabled ? showAll.width : 0
            verticalAlignment: showAll.visible ? Text.AlignVCenter : Text.AlignTop
            visible: failures.visible || !records.loaded
            theme: page.theme
            size: showAll.visible ? 13 : 12
            wraps: true
            color: showAll.visible ? page.theme.ink : page.theme.muted
            text: {
                if (!records.loaded)
                    return qsTr("Reading the logbook")
                const caption = records.selection.caption ?? ""
                if (failures.count === 0)
                    return HealthWords.join([caption, qsTr("No failures were recorded")])
                return caption || qsTr("Failures and requests, newest first")
            }
        }
        LabelledButton {
            id: showAll
            objectName: "showAll"
            anchors { right: failures.right; top: heading.top }
            visible: failures.visible && records.selection.caption !== undefined
            theme: page.theme
            label: qsTr("Show all")
            onClicked: {
                if (showsFocus)
                    failures.forceActiveFocus()
                records.clearSelection()
            }
        }
        HistoryList {
            id: failures
            objectName: "failures"

            // The ids of the entries that are open. A row forgets when it is scrolled away.
            property var opened: []

            anchors { right: parent.right; top: heading.bottom; bottom: parent.bottom }
            width: body.isWide ? body.width - timelines.width - page.theme.px(16) : body.width
            visible: !body.takesTurns || turn.current === 1
            theme: page.theme
            model: records.failures

            Accessible.name: qsTr("Failures")

            // Tab enters at the current row, which new failures would push out of view.
            onCountChanged: {
                if (!activeFocus && atYBeginning && count > 0)
                    currentIndex = 0
            }

            delegate: FailureRow {
                required property int index

                width: failures.width
                zoom: page.theme.zoom
                expanded: failures.opened.includes(values?.id)
                onToggled: {
                    const entry = values.id
                    failures.opened = expanded ? failures.opened.filter(other => other !== entry)
                                               : failures.opened.concat(entry)
                    failures.currentIndex = index
                    failures.keepInView(index)
                }
                onHeightChanged: {
                    if (index === failures.keptIndex)
                        failures.rowResized()
                }
            }
        }
    }
}
