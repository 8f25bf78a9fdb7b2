pragma ComponentBehavior: Bound
import QtQuick
import Steward

// A tick in a disc, "!" in a diamond, a cross in a square, or a dash in a ring. They are drawn
// here, because a device's fonts may have none of them.
Item {
    id: glyph

    required property HealthTheme theme
    property int health: Health.Ok
    property bool neutral: false
    property int size: theme.px(22)

    readonly property color tone: theme.tone(health, neutral)
    // Each stroke is its centre's x and y, its length and its angle, in a square of side 1.
    readonly property var strokes: {
        if (neutral)
            return [[0.5, 0.5, 0.42, 0]]
        if (health === Health.Ok)
            return [[0.365, 0.585, 0.31, 45], [0.575, 0.515, 0.52, -48]]
        if (health === Health.Degraded)
            return [[0.5, 0.39, 0.32, 90], [0.5, 0.72, 0.12, 0]]
        return [[0.5, 0.5, 0.58, 45], [0.5, 0.5, 0.58, -45]]
    }

    implicitWidth: size
    implicitHeight: size

    Rectangle {
        readonly property bool round: glyph.neutral || glyph.health === Health.Ok
        readonly property bool diamond: !round && glyph.health === Health.Degraded

        width: glyph.size
        height: width
        scale: round ? 1 : diamond ? 0.84 : 0.94
        rotation: diamond ? 45 : 0
        radius: width * (round ? 0.5 : 0.2)
        antialiasing: true
        color: glyph.neutral ? "transparent" : glyph.tone
        border.color: glyph.tone
        border.width: glyph.neutral ? Math.round(glyph.size * 0.09) : 0
    }
    Repeater {
        model: 2

        Rectangle {
            required property int index
            readonly property var stroke: glyph.strokes[index] ?? glyph.strokes[0]

            x: stroke[0] * glyph.size - width / 2
            y: stroke[1] * glyph.size - height / 2
            width: stroke[2] * glyph.size
            height: 0.12 * glyph.size
            rotation: stroke[3]
            radius: height / 2
            antialiasing: true
            color: glyph.neutral ? glyph.tone : glyph.theme.card
        }
    }
}
