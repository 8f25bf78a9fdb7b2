import QtQuick
import Steward

// A health as a shape, a word and a colour.
Rectangle {
    id: badge

    // One of Health.
    property int health: Health.Ok
    // Grey in place of the health, for something that is not running.
    property bool neutral: false
    property string text: neutral ? qsTr("Inactive") : look.healthText(health)
    property alias zoom: look.zoom

    implicitWidth: Math.ceil(label.implicitWidth) + look.px(41)
    implicitHeight: look.px(28)
    radius: height / 2
    color: look.card
    border.color: look.mix(look.card, glyph.tone, 0.4)

    Accessible.role: Accessible.StaticText
    Accessible.name: label.text

    HealthTheme {
        id: look
        item: badge
    }
    HealthGlyph {
        id: glyph
        anchors { left: parent.left; leftMargin: look.px(7); verticalCenter: parent.verticalCenter }
        theme: look
        size: look.px(16)
        health: badge.health
        neutral: badge.neutral
    }
    HealthText {
        id: label
        anchors { left: glyph.right; right: parent.right; verticalCenter: parent.verticalCenter }
        anchors { leftMargin: look.px(6); rightMargin: look.px(10) }
        theme: look
        text: HealthWords.shortened(badge.text)
        color: glyph.tone
        font.weight: Font.DemiBold
    }
}
