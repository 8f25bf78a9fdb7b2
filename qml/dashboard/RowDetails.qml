pragma ComponentBehavior: Bound
import QtQuick
import Steward

// What an open ServiceRow adds: its times, its buttons, and every message in full.
Column {
    id: details

    property alias model: roles.model
    property alias zoom: look.zoom
    property bool nameIsCut: false
    property bool offersRestart: false
    property bool offersSwitch: false
    property bool tabStop: true
    property string refusal
    property string refusalCaption
    // Whether the switch was used, and the question before switching off is still open.
    property bool asks: false

    signal restartClicked
    signal switchClicked
    signal answered(bool confirmed)
    // A button that may have had the focus has gone, or come.
    signal buttonsChanged

    component Passage: Item {
        id: passage

        required property HealthTheme theme
        property alias caption: caption.text
        property alias text: body.text
        property color rule: theme.line

        visible: text !== ""
        implicitHeight: body.y + body.height

        Rectangle {
            anchors.left: parent.left
            width: passage.theme.px(2)
            height: parent.height
            color: passage.rule
        }
        HealthText {
            id: caption
            anchors { left: parent.left; right: parent.right; leftMargin: passage.theme.px(12) }
            theme: passage.theme
            wraps: true
            size: 12
            color: passage.theme.muted
        }
        HealthText {
            id: body
            anchors { left: caption.left; right: caption.right; top: caption.bottom }
            anchors.topMargin: passage.theme.px(2)
            theme: passage.theme
            wraps: true
            lineHeight: 1.15
        }
    }

    function moment(time: var): string {
        return time.toLocaleString(Qt.locale(), qsTr("d MMM yyyy, HH:mm:ss", "a date format"))
    }

    spacing: look.px(10)
    topPadding: look.px(4)
    bottomPadding: look.px(14)

    // Using the switch hides or shows the restart button, and must leave the focus where it is.
    onOffersRestartChanged: {
        if (!power.focus && !asks)
            buttonsChanged()
    }
    onOffersSwitchChanged: buttonsChanged()

    // Not the row's theme, because these details can be destroyed a moment after their row.
    HealthTheme {
        id: look
        item: details
    }
    RowValues {
        id: roles
    }

    Item {
        visible: !roles.isCheck && !details.asks
        width: details.width
        height: Math.max(facts.height, restart.visible || power.visible ? restart.height : 0)

        HealthText {
            id: facts
            anchors { left: parent.left; verticalCenter: parent.verticalCenter }
            width: parent.width - (restart.visible ? restart.width + look.px(8) : 0)
                   - (power.visible ? power.width + look.px(8) : 0)
            theme: look
            wraps: true
            size: 12
            lineHeight: 1.15
            color: look.muted
            text: {
                const lines = [isNaN(roles.lastStarted) ? qsTr("Never started")
                               : qsTr("Last started %1").arg(details.moment(roles.lastStarted))]
                if (!isNaN(roles.lastStopped))
                    lines.push(qsTr("Last ended %1").arg(details.moment(roles.lastStopped)))
                if (roles.restartCount > 1)
                    lines.push(qsTr("%n restarts in a row", "", roles.restartCount))
                return lines.join("\n")
            }
        }
        LabelledButton {
            id: restart
            objectName: "restart"
            anchors { right: parent.right; verticalCenter: parent.verticalCenter }
            anchors.rightMargin: power.visible ? power.width + look.px(8) : 0
            visible: details.offersRestart
            theme: look
            label: qsTr("Restart")
            activeFocusOnTab: details.tabStop || activeFocus
            Accessible.name: HealthWords.shortened(qsTr("Restart %1").arg(roles.name))
            onClicked: details.restartClicked()
        }
        RowSwitch {
            id: power
            objectName: "switch"
            anchors { right: parent.right; verticalCenter: parent.verticalCenter }
            height: restart.height
            visible: details.offersSwitch
            theme: look
            isOn: !roles.switchedOff
            activeFocusOnTab: details.tabStop || activeFocus
            Accessible.name: HealthWords.shortened(qsTr("Run %1").arg(roles.name))
            onClicked: {
                const reason = nextFocusReason
                details.switchClicked()
                if (details.asks)
                    question.takeFocus(reason)
            }
        }
    }
    SwitchOffQuestion {
        id: question
        width: details.width
        visible: details.asks
        theme: look
        service: roles.name
        switchWidth: power.width
        onAnswered: (confirmed, focusReason) => {
            details.answered(confirmed)
            power.forceActiveFocus(focusReason)
        }
    }
    Passage {
        width: details.width
        theme: look
        rule: look.tone(Health.Unhealthy, false)
        caption: details.refusalCaption
        text: details.refusal
    }
    Passage {
        width: details.width
        theme: look
        caption: qsTr("Name")
        text: details.nameIsCut ? roles.name : ""
    }
    Passage {
        width: details.width
        theme: look
        caption: roles.isCheck ? qsTr("Latest answer") : qsTr("Status")
        text: {
            if (roles.isPending)
                return qsTr("None yet")
            if (roles.isCheck)
                return roles.healthMessage || look.healthText(roles.health)
            const saysMore = roles.healthMessage !== roles.errorText
                           && roles.state !== ServiceState.Off
            return saysMore ? roles.healthMessage : ""
        }
    }
    Passage {
        width: details.width
        theme: look
        caption: qsTr("Progress")
        text: roles.progressLine
    }
    Passage {
        width: details.width
        theme: look
        caption: qsTr("Depends on")
        text: HealthWords.join(roles.dependsOn)
    }
    Repeater {
        model: roles.errorChain.length

        Passage {
            required property int index

            width: details.width
            theme: look
            rule: index === 0 ? look.tone(Health.Unhealthy, false) : look.line
            caption: index === 0 ? qsTr("Last failure") : qsTr("Caused by")
            text: roles.errorChain[index] ?? ""
        }
    }
    Passage {
        width: details.width
        theme: look
        caption: qsTr("Error while stopping")
        text: roles.stopErrorText
    }
}
