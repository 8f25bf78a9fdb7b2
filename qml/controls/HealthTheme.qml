import QtQuick
import Steward

// The colours and sizes of every part. All come from the window's two colours, so that they stay
// in step even in a palette that sets nothing else.
QtObject {
    required property Item item
    property real zoom: 1

    readonly property color page: item.palette.window
    readonly property color ink: item.palette.windowText
    readonly property bool dark: page.hslLightness < ink.hslLightness
    readonly property color card: mix(page, "white", dark ? 0.06 : 0.85)
    readonly property color line: mix(card, ink, 0.15)
    readonly property color muted: mix(card, ink, 0.72)

    readonly property FontMetrics applicationFont: FontMetrics {}
    // The factor that px() scales every size by. It grows with the application's font.
    readonly property real unit: zoom * Math.max(1, applicationFont.height / 18)

    function px(size: real): int {
        return Math.round(size * unit)
    }

    function mix(under: color, over: color, amount: real): color {
        return Qt.tint(under, Qt.alpha(over, amount))
    }

    function tone(health: int, neutral: bool): color {
        if (neutral)
            return muted
        if (health === Health.Ok)
            return dark ? "#6fd79f" : "#136c41"
        if (health === Health.Degraded)
            return dark ? "#f4c063" : "#985800"
        return dark ? "#ffa099" : "#b3261e"
    }

    function healthText(health: int): string {
        if (health === Health.Ok)
            return qsTr("Healthy")
        return health === Health.Degraded ? qsTr("Degraded") : qsTr("Unhealthy")
    }
}
