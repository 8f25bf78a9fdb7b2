import QtQuick

// A button with a plain-text label, large enough for a finger.
RowButton {
    id: button

    property alias label: label.text
    property alias labelColor: label.color

    implicitWidth: Math.ceil(label.implicitWidth) + theme.px(36)
    implicitHeight: Math.max(44, theme.px(44))
    outlined: true

    Accessible.name: label.text

    HealthText {
        id: label
        anchors.centerIn: parent
        theme: button.theme
        font.weight: Font.DemiBold
    }
}
