import QtQuick
import QtQuick.Layouts
import Steward

// One verdict on a Controller or a Supervisor.
Rectangle {
    id: banner

    property QtObject controller: null
    property alias zoom: look.zoom
    // Smaller, with the counts as a line of text.
    property bool compact: width < look.px(720)

    readonly property string text: summary.headline
    // Ok only while everything works. It is Degraded whenever the banner is neutral.
    readonly property int health: summary.health
    // Grey, while there is no health to show: no services, starting, switched off or stopping.
    readonly property bool neutral: summary.neutral

    implicitWidth: look.px(440)
    implicitHeight: look.px(compact ? 60 : 88)
    radius: look.px(12)
    color: look.mix(look.card, glyph.tone, 0.1)
    border.color: look.mix(look.card, glyph.tone, 0.4)

    Accessible.role: Accessible.StaticText
    Accessible.name: text
    Accessible.description: HealthWords.join([summary.reason, words.counts])

    HealthTheme {
        id: look
        item: banner
    }
    HealthSummary {
        id: summary
        source: banner.controller
    }
    QtObject {
        id: words

        readonly property string healthy: qsTr("%n healthy", "", summary.healthyCount)
        readonly property string degraded: qsTr("%n degraded", "", summary.degradedCount)
        readonly property string unhealthy: qsTr("%n unhealthy", "", summary.unhealthyCount)
        readonly property string waiting: qsTr("%n waiting", "", summary.waitingCount)
        readonly property string off: qsTr("%n off", "", summary.offCount)
        readonly property string inactive: HealthWords.join([
            summary.waitingCount > 0 ? waiting : "",
            summary.offCount > 0 ? off : ""])
        readonly property string counts: HealthWords.join([
            summary.unhealthyCount > 0 ? unhealthy : "",
            summary.degradedCount > 0 ? degraded : "",
            inactive,
            summary.healthyCount > 0 ? healthy : ""])
        readonly property string services: summary.serviceCount === 1
            ? qsTr("1 service") : qsTr("%n services", "", summary.serviceCount)
        readonly property string checks: summary.checkCount === 1
            ? qsTr("1 health check") : qsTr("%n health checks", "", summary.checkCount)
        readonly property string totals: HealthWords.join([summary.serviceCount > 0 ? services : "",
                                                           summary.checkCount > 0 ? checks : ""])
    }

    RowLayout {
        id: line

        // The counts become a line of text where badges would crowd out the verdict.
        readonly property bool hasBadges: !banner.compact
                                          && banner.width - badgesWidth >= look.px(400)
        readonly property real badgesWidth:
            (summary.unhealthyCount > 0 ? unhealthyBadge.implicitWidth + spacing : 0)
            + (summary.degradedCount > 0 ? degradedBadge.implicitWidth + spacing : 0)
            + (words.inactive !== "" ? inactiveBadge.implicitWidth + spacing : 0)
            + (summary.healthyCount > 0 ? healthyBadge.implicitWidth + spacing : 0)

        anchors.fill: parent
        anchors.leftMargin: look.px(banner.compact ? 12 : 20)
        anchors.rightMargin: anchors.leftMargin
        spacing: look.px(8)

        HealthGlyph {
            id: glyph
            theme: look
            size: look.px(banner.compact ? 32 : 44)
            health: banner.health
            neutral: banner.neutral
        }
        ColumnLayout {
            Layout.leftMargin: look.px(banner.compact ? 4 : 8)
            spacing: look.px(2)

            HealthText {
                Layout.fillWidth: true
                theme: look
                size: banner.compact ? 17 : 22
                font.weight: Font.DemiBold
                text: banner.text
            }
            HealthText {
                Layout.fillWidth: true
                visible: text !== ""
                theme: look
                color: look.muted
                text: HealthWords.join([summary.reason, line.hasBadges ? "" : words.counts])
                      || words.totals
            }
        }
        StatusBadge {
            id: unhealthyBadge
            visible: line.hasBadges && summary.unhealthyCount > 0
            zoom: look.zoom
            health: Health.Unhealthy
            text: words.unhealthy
        }
        StatusBadge {
            id: degradedBadge
            visible: line.hasBadges && summary.degradedCount > 0
            zoom: look.zoom
            health: Health.Degraded
            text: words.degraded
        }
        StatusBadge {
            id: inactiveBadge
            objectName: "inactive"
            visible: line.hasBadges && words.inactive !== ""
            zoom: look.zoom
            neutral: true
            text: words.inactive
        }
        StatusBadge {
            id: healthyBadge
            visible: line.hasBadges && summary.healthyCount > 0
            zoom: look.zoom
            text: words.healthy
        }
    }
}
