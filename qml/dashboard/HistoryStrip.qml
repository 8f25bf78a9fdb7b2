pragma ComponentBehavior: Bound
import QtQuick
import Steward

// A bar for each recent change, the newest last. The worse the health, the taller the bar.
Row {
    id: strip

    required property HealthTheme theme
    property var history: []
    // False while the run of the newest bar is not ready.
    property bool ready: true
    property int barWidth: theme.px(3)

    height: theme.px(16)
    spacing: theme.px(2)

    Repeater {
        id: slots
        model: 20

        Rectangle {
            required property int index
            readonly property var entry: strip.history[index - slots.count + strip.history.length]
            // Off is no fault, even where it makes the reports Degraded.
            readonly property int health: !entry || Number(entry.state) === ServiceState.Off
                                          ? Health.Ok : entry.health
            readonly property bool wasReady: strip.ready || index < slots.count - 1

            y: strip.height - height
            width: strip.barWidth
            height: strip.theme.px(!entry ? 3 : health === Health.Ok ? 7
                                              : health === Health.Degraded ? 11 : 16)
            radius: strip.theme.px(1)
            color: entry ? strip.theme.tone(health,
                                            HealthWords.isInactive(entry.state, health, wasReady))
                         : strip.theme.line
        }
    }
}
