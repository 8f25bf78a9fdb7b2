pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Templates as T
import Steward

// A health screen: a banner, and then a row for each service and check.
FocusScope {
    id: dashboard

    // A Controller, a Supervisor or null.
    property QtObject controller: null
    // With a Logbook, the dashboard has a history page too.
    property alias logbook: history.logbook
    // Whether the history page is the one in front.
    property alias showHistory: history.wanted
    // False hides the restart buttons and the switches, for a public screen.
    property bool allowRestart: true
    // Scales the text and everything with it.
    property real zoom: width >= 1500 && height >= 900 ? 1.4 : 1
    // The space around the banner and the rows.
    property real padding: look.px(width < look.px(600) || look.isLow ? 8 : 20)

    implicitWidth: 480
    implicitHeight: 320

    Accessible.role: Accessible.Pane
    Accessible.name: qsTr("Health")

    HealthTheme {
        id: look

        readonly property bool isLow: dashboard.height < px(520)

        item: dashboard
        zoom: dashboard.zoom
    }

    Rectangle {
        anchors.fill: parent
        color: look.page
    }
    HistoryPage {
        id: history
        objectName: "history"
        anchors { left: banner.left; right: banner.right; top: parent.top; bottom: parent.bottom }
        anchors { topMargin: dashboard.padding; bottomMargin: dashboard.padding }
        theme: look
    }
    HealthBanner {
        id: banner
        objectName: "banner"
        anchors.horizontalCenter: parent.horizontalCenter
        y: dashboard.padding + history.tabsHeight
        visible: !history.open
        width: Math.min(parent.width - 2 * dashboard.padding, look.px(1200))
        controller: dashboard.controller
        zoom: dashboard.zoom
        compact: width < look.px(720) || look.isLow
    }
    RowList {
        id: list
        objectName: "list"
        anchors { left: banner.left; right: banner.right }
        anchors { top: banner.bottom; bottom: parent.bottom }
        anchors { topMargin: look.px(banner.compact ? 8 : 14); bottomMargin: dashboard.padding }
        spacing: look.px(banner.compact ? 4 : 6)
        focus: true
        visible: !history.open
        enabled: !history.open
        onNavigated: finder.noteUse()

        model: DashboardModel {
            id: rows
            tree.source: dashboard.controller as ServiceGroup
        }
        delegate: ServiceRow {
            required property int index

            width: list.width
            zoom: dashboard.zoom
            __tree: dashboard.allowRestart ? rows.tree : null
            __dense: look.isLow
            onToggled: {
                rows.setExpanded(index, expanded)
                list.keepInView(index)
            }
            onHeightChanged: {
                if (index === list.keptIndex)
                    list.rowResized()
            }
        }

        T.ScrollBar.vertical: T.ScrollBar {
            id: scrollBar
            parent: dashboard
            anchors { left: list.right; top: list.top; bottom: list.bottom }
            anchors.leftMargin: Math.min(look.px(2), dashboard.padding - width)
            width: look.px(4)
            onPressedChanged: list.keptIndex = -1
            visible: list.visible && size > 0 && size < 1
            minimumSize: Math.min(1, 44 / Math.max(1, height))

            contentItem: Rectangle {
                radius: width / 2
                color: Qt.alpha(look.ink, scrollBar.pressed ? 0.7 : 0.4)
            }
        }
    }
    FaultFinder {
        id: finder
        objectName: "finder"
        anchors.fill: list
        visible: list.visible
        theme: look
        list: list
        model: rows
        held: scrollBar.pressed
    }
}
