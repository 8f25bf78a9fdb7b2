pragma ComponentBehavior: Bound
import QtQuick
import Steward

// One service, as a delegate for a ServiceModel. It opens to show the causes of a failure.
FocusScope {
    id: row

    // The view sets this.
    required property var model
    // The model to restart and switch the service through. Without it there are no buttons.
    property ServiceModel services: null
    property bool expanded: model?.expanded ?? false
    property alias zoom: look.zoom
    // Private: what HealthDashboard gives in place of `services`.
    property ServiceTreeModel __tree: null
    // Private: the screen is low, so more rows matter more than their margins.
    property bool __dense: false

    // The user opened or closed the row.
    signal toggled

    implicitWidth: look.px(440)
    implicitHeight: header.height + (expanded ? details.height : 0)
    visible: !self.pooled

    // Coming back to a row must not land on one of its buttons.
    onActiveFocusChanged: {
        if (!activeFocus)
            header.focus = true
        else if (self.view && model?.index >= 0)
            self.view.currentIndex = model.index
    }
    onExpandedChanged: self.asks = false
    ListView.onPooled: {
        self.pooled = true
        self.asks = false
    }
    ListView.onReused: {
        self.pooled = false
        self.refusal = ""
        expanded = model?.expanded ?? false
    }

    QtObject {
        id: self

        readonly property ListView view: row.ListView.view as ListView
        // A list is one stop for Tab, however long it is. The arrow keys move within it.
        readonly property bool tabStop: !view || row.ListView.isCurrentItem
        readonly property bool takesRequests: row.services !== null || row.__tree !== null
        readonly property bool maySwitchOff: takesRequests && roles.canSwitch && !roles.switchedOff
        property bool asks: false
        property bool pooled: false
        property string refusal
        property string refusalCaption

        function isOnScreen(): bool {
            return row.visible && row.Window.visibility !== Window.Hidden
                    && row.Window.visibility !== Window.Minimized
                    && (!view || (row.y + row.height > view.contentY
                                  && row.y < view.contentY + view.height))
        }

        // Gives why it was refused, or an empty string.
        function ask(request: string): string {
            if (row.__tree)
                return row.__tree[request](row.model.treeIndex)
            // Qt 6.12 crashes as it compiles a call of the form a?.[b]().
            return row.services ? row.services[request](roles.name) : ""
        }

        function restart() {
            refusalCaption = qsTr("Not restarted")
            refusal = ask("restart")
        }

        function flipSwitch() {
            asks = maySwitchOff
            refusalCaption = qsTr("Not switched on")
            refusal = roles.switchedOff ? ask("start") : ""
        }

        function answer(confirmed: bool) {
            asks = false
            refusalCaption = qsTr("Not switched off")
            refusal = confirmed ? ask("stop") : ""
        }

        // Someone else has settled the question.
        onMaySwitchOffChanged: {
            if (asks)
                header.focus = true
            asks = false
        }
    }
    HealthTheme {
        id: look
        item: row
    }
    RowValues {
        id: roles
        model: row.model
    }
    RetryCountdown {
        id: retry
        objectName: "countdown"
        due: roles.restartDeadline
        active: roles.state === ServiceState.Backoff && self.isOnScreen()
    }

    Rectangle {
        id: card
        anchors.fill: parent
        // A child is set in from its supervisor, but keeps room for its text at any depth.
        anchors.leftMargin: Math.min(roles.depth * look.px(24), row.width / 4)
        radius: look.px(10)
        color: look.card
        border.color: look.line
    }
    RowHeader {
        id: header
        objectName: "header"
        anchors { left: card.left; right: card.right }
        theme: look
        values: roles
        expanded: row.expanded
        roomy: row.width >= look.px(720)
        tall: roomy && !row.__dense
        countdown: retry.text
        focus: true
        activeFocusOnTab: self.tabStop || activeFocus
        onClicked: {
            focus = true
            self.refusal = ""
            row.expanded = !row.expanded
            row.toggled()
        }
    }
    Column {
        id: details
        anchors { left: card.left; right: card.right; top: header.bottom }
        anchors.leftMargin: look.px(header.roomy ? 54 : 14)
        anchors.rightMargin: look.px(header.roomy ? 20 : 14)

        // In Qt 6.4, a Loader cannot load a bound component.
        Repeater {
            model: row.expanded ? 1 : 0

            RowDetails {
                width: details.width
                zoom: row.zoom
                model: row.model
                nameIsCut: header.nameIsCut
                offersRestart: self.takesRequests && roles.canRestart
                offersSwitch: self.takesRequests && roles.canSwitch
                tabStop: self.tabStop
                refusal: self.refusal
                refusalCaption: self.refusalCaption
                asks: self.asks
                onAnswered: confirmed => self.answer(confirmed)
                onRestartClicked: self.restart()
                onSwitchClicked: self.flipSwitch()
                onButtonsChanged: header.focus = true
            }
        }
    }
}
