pragma ComponentBehavior: Bound
import QtQuick
import Steward

// One failure on the history page. It opens to show the causes and the stack.
FocusScope {
    id: row

    required property HealthTheme theme
    required property var values
    property bool expanded: false

    signal toggled

    implicitHeight: header.height + (expanded ? details.height : 0)

    Rectangle {
        anchors.fill: parent
        radius: row.theme.px(10)
        color: row.theme.card
        border.color: row.theme.line
    }
    RowButton {
        id: header
        objectName: "header"
        width: row.width
        height: row.theme.px(52)
        theme: row.theme
        focus: true
        activeFocusOnTab: row.ListView.isCurrentItem || activeFocus
        onClicked: row.toggled()

        Accessible.name: title.text
        Accessible.description: HealthWords.join([when.text, message.text])
        Accessible.checkable: true
        Accessible.checked: row.expanded

        HealthGlyph {
            id: glyph
            anchors { left: parent.left; verticalCenter: parent.verticalCenter }
            anchors.leftMargin: row.theme.px(14)
            theme: row.theme
            health: Health.Unhealthy
        }
        HealthText {
            id: title
            anchors { left: glyph.right; right: when.left; margins: row.theme.px(12) }
            y: row.theme.px(8)
            theme: row.theme
            size: 14
            font.weight: Font.DemiBold
            text: row.values?.title ?? ""
        }
        HealthText {
            id: when
            anchors { right: parent.right; rightMargin: row.theme.px(14); baseline: title.baseline }
            theme: row.theme
            size: 12
            color: row.theme.muted
            text: row.values?.when ?? ""
        }
        HealthText {
            id: message
            anchors { left: title.left; right: hint.left; rightMargin: row.theme.px(12) }
            anchors { top: title.bottom; topMargin: row.theme.px(2) }
            theme: row.theme
            color: row.theme.muted
            text: row.values?.message ?? ""
        }
        HealthText {
            id: hint
            anchors { right: when.right; baseline: message.baseline }
            theme: row.theme
            size: 12
            font.underline: true
            text: row.expanded ? qsTr("Close") : qsTr("Details")
        }
    }
    Column {
        id: details
        anchors { left: parent.left; right: parent.right; top: header.bottom }
        anchors { leftMargin: row.theme.px(48); rightMargin: row.theme.px(14) }
        spacing: row.theme.px(8)
        bottomPadding: row.theme.px(12)

        HealthText {
            width: details.width
            visible: row.expanded && title.truncated
            theme: row.theme
            wraps: true
            text: visible ? title.text : ""
        }
        // With a count as the model, the items and the scroll position outlast a new reading.
        Repeater {
            model: row.expanded ? row.values?.sections?.length ?? 0 : 0

            Column {
                id: section

                required property int index
                readonly property var words: row.values?.sections?.[index]

                HealthText {
                    width: details.width
                    theme: row.theme
                    size: 12
                    wraps: true
                    color: row.theme.muted
                    font.weight: Font.DemiBold
                    text: section.words?.caption ?? ""
                }
                HealthText {
                    width: details.width
                    theme: row.theme
                    wraps: true
                    maximumLineCount: 1000
                    text: section.words?.text ?? ""
                }
            }
        }
    }
}
