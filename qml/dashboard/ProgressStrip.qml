pragma ComponentBehavior: Bound
import QtQuick

// A progress bar. For an unknown fraction it is dashed, and the dashes move one step at each
// report. So it needs no animation, and it stands still when the work does.
Rectangle {
    id: strip

    required property HealthTheme theme
    // From 0 to 1, or negative if unknown.
    property real fraction: -1
    property real reports: 0

    readonly property int dashCount: 16
    // Not the number of reports itself, which can rise by a whole period between two changes.
    property int step: 0

    height: theme.px(3)
    radius: height / 2
    color: theme.line

    onReportsChanged: step = (step + 1) % 3

    Rectangle {
        objectName: "fill"
        anchors.left: parent.left
        visible: strip.fraction >= 0
        width: strip.width * Math.max(0, strip.fraction)
        height: strip.height
        radius: strip.radius
        color: strip.theme.muted
    }
    Repeater {
        model: strip.visible && strip.fraction < 0 ? strip.dashCount : 0

        Rectangle {
            required property int index
            readonly property real period: strip.width / strip.dashCount

            objectName: "dash"
            anchors { left: strip.left; leftMargin: (index + strip.step / 4) * period }
            width: period / 2
            height: strip.height
            radius: strip.radius
            color: strip.theme.muted
        }
    }
}
