pragma ComponentBehavior: Bound
import QtQuick

// Buttons side by side, of which one is chosen.
Row {
    id: choice

    required property HealthTheme theme
    required property var names
    property int current: 0
    property bool tight: false

    signal chosen(int index)

    spacing: theme.px(2)

    Accessible.role: Accessible.PageTabList

    Repeater {
        model: choice.names

        RowButton {
            id: button

            required property int index
            required property string modelData
            readonly property bool isCurrent: index === choice.current

            width: Math.max(choice.theme.px(44),
                            label.implicitWidth + choice.theme.px(choice.tight ? 10 : 18))
            height: choice.theme.px(40)
            theme: HealthTheme { item: button; zoom: choice.theme.zoom }
            onClicked: choice.chosen(index)

            Accessible.role: Accessible.PageTab
            Accessible.name: modelData
            Accessible.checkable: true
            Accessible.checked: isCurrent

            HealthText {
                id: label
                anchors.centerIn: parent
                theme: button.theme
                font.weight: Font.DemiBold
                color: button.isCurrent ? choice.theme.ink : choice.theme.muted
                text: button.modelData
            }
            Rectangle {
                anchors { left: label.left; right: label.right; top: label.bottom }
                anchors.topMargin: choice.theme.px(3)
                height: choice.theme.px(2)
                visible: button.isCurrent
                color: choice.theme.ink
            }
        }
    }
}
