import QtQuick
import Steward

// A timeline in the theme's colours.
TimelinePainter {
    required property HealthTheme theme

    implicitHeight: theme.px(24)
    mirrored: LayoutMirroring.enabled
    healthy: theme.tone(Health.Ok, false)
    degraded: theme.tone(Health.Degraded, false)
    down: theme.tone(Health.Unhealthy, false)
    neutral: theme.muted
    ink: theme.ink
    paper: theme.card
}
