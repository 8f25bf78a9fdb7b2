import QtQuick
import Steward

// The two lines of a ServiceRow that always show.
RowButton {
    id: header

    required property RowValues values
    property bool expanded: false
    property string countdown

    required property bool roomy
    required property bool tall
    readonly property bool nameIsCut: name.truncated
    readonly property bool neutral: values.isPending
                                    || HealthWords.isInactive(values.state, values.health,
                                                              values.ready)
                                    || (values.isCheck && values.state !== ServiceState.Running)
                                    || (values.switchedOff && values.health !== Health.Unhealthy)
    readonly property string stateText: {
        if (!values.isCheck)
            return values.stateText
        if (values.state !== ServiceState.Running)
            return qsTr("Not polled")
        if (values.isPending)
            return qsTr("Checking")
        return values.health === Health.Unhealthy ? qsTr("Failing") : qsTr("Passing")
    }
    readonly property string message: {
        if (values.isPending)
            return qsTr("Not checked yet")
        const health = theme.healthText(values.health)
        const why = HealthWords.withoutHealthWord(values.healthMessage)
        if (values.hasProgress) {
            const isWell = neutral || values.health === Health.Ok
            return HealthWords.join(isWell ? [values.progressLine]
                                           : [health, values.progressLine, why])
        }
        if (values.state === ServiceState.Off)
            return qsTr("Switched off")
        if (neutral && values.state === ServiceState.Waiting)
            return values.healthMessage
        if (neutral && values.state === ServiceState.Running && !values.ready)
            return HealthWords.join([qsTr("Not ready"), why])
        if (!neutral && why !== "")
            return HealthWords.join([health, why])
        const failure = values.errorText && qsTr("Last failure: %1").arg(values.errorText)
        return HealthWords.join(neutral ? [failure || qsTr("Inactive")] : [health, failure])
    }
    readonly property string note: {
        const count = values.totalRestarts
        if (values.isCheck)
            return qsTr("Health check")
        const restarts = count === 1 ? qsTr("1 restart") : qsTr("%n restarts", "", count)
        return HealthWords.join([countdown, count === 0 ? qsTr("No restarts") : restarts])
    }

    implicitHeight: Math.max(44, theme.px(tall ? 62 : 54))

    Accessible.name: HealthWords.join([values.name, stateText])
    Accessible.description: HealthWords.join([message, note,
                                              expanded ? qsTr("Open") : qsTr("Closed")])

    HealthGlyph {
        id: glyph
        anchors { left: parent.left; verticalCenter: parent.verticalCenter }
        anchors.leftMargin: header.theme.px(header.roomy ? 20 : 12)
        theme: header.theme
        health: header.values.health
        neutral: header.neutral
    }
    HealthText {
        id: name
        anchors { left: glyph.right; right: strip.left; bottom: parent.verticalCenter }
        anchors { leftMargin: header.theme.px(12); rightMargin: header.theme.px(12) }
        theme: header.theme
        size: 15
        font.weight: Font.DemiBold
        text: header.values.name
    }
    HistoryStrip {
        id: strip
        objectName: "history"
        anchors { right: status.left; bottom: name.baseline; rightMargin: header.theme.px(8) }
        visible: !header.values.isCheck
        theme: header.theme
        barWidth: header.theme.px(header.roomy ? 6 : 3)
        history: header.values.history
        ready: header.values.ready || header.values.state !== ServiceState.Running
    }
    HealthText {
        id: status
        anchors { right: chevron.left; baseline: name.baseline; rightMargin: header.theme.px(12) }
        width: Math.max(implicitWidth, header.theme.px(header.roomy ? 96 : 72))
        theme: header.theme
        horizontalAlignment: Text.AlignRight
        font.weight: Font.DemiBold
        color: glyph.tone
        text: header.stateText
    }
    HealthText {
        id: messageLabel
        anchors { left: name.left; right: noteLabel.left; top: parent.verticalCenter }
        anchors { topMargin: header.theme.px(3); rightMargin: header.theme.px(16) }
        theme: header.theme
        color: header.theme.muted
        // The end of a long message has its root cause, or the line at which it hangs.
        wrapMode: Text.NoWrap
        elide: Text.ElideMiddle
        text: header.message.replace(/[\n\r\u2028\u2029]/g, " ")
    }
    HealthText {
        id: noteLabel
        anchors { right: status.right; baseline: messageLabel.baseline }
        theme: header.theme
        size: 12
        color: header.countdown !== "" ? header.theme.ink : header.theme.muted
        text: header.note
    }
    ProgressStrip {
        objectName: "progress"
        anchors { left: name.left; right: status.right; bottom: parent.bottom }
        anchors.bottomMargin: header.theme.px(header.tall ? 6 : 4)
        visible: header.values.hasProgress
        theme: header.theme
        fraction: header.values.progress
        reports: header.values.progressReports
    }
    Item {
        id: chevron
        anchors { right: parent.right; verticalCenter: parent.verticalCenter }
        anchors.rightMargin: header.theme.px(header.roomy ? 22 : 14)
        anchors.verticalCenterOffset: header.theme.px(header.expanded ? 2 : -2)
        width: header.theme.px(8)
        height: width
        rotation: header.expanded ? 45 : 225

        Rectangle {
            width: parent.width
            height: header.theme.px(2)
            antialiasing: true
            color: header.theme.muted
        }
        Rectangle {
            width: header.theme.px(2)
            height: parent.height
            antialiasing: true
            color: header.theme.muted
        }
    }
}
