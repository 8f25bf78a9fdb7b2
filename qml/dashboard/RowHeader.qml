import QtQuick
import Steward

// The two lines of a ServiceRow that always show.
RowButton {
    id: header

    required property RowValues values
    property bool expanded: false
    property string countdown

    required property bool roomy
    readonly property bool nameIsCut: name.truncated
    readonly property bool neutral: HealthWords.isInactive(values.state, values.health)
                                    || values.isPending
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
        if (values.hasProgress) {
            const isWell = neutral || values.health === Health.Ok
            return HealthWords.join(isWell ? [values.progressLine]
                                           : [health, values.progressLine, values.healthMessage])
        }
        if (values.state === ServiceState.Off)
            return qsTr("Switched off")
        if (neutral && values.state === ServiceState.Waiting)
            return values.healthMessage
        if (!neutral && values.healthMessage !== "")
            return HealthWords.join([health, values.healthMessage])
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

    implicitHeight: Math.max(44, theme.px(roomy ? 62 : 54))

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
        text: header.message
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
        anchors.bottomMargin: header.theme.px(header.roomy ? 6 : 4)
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
