pragma ComponentBehavior: Bound
import QtQuick
import Steward

// One failure on the history page. It opens to show the causes and the stack.
FocusScope {
    id: row

    required property var values
    property alias zoom: look.zoom
    property bool expanded: false
    property bool showsWholeStack: false

    signal toggled

    implicitHeight: header.height + (expanded ? details.height : 0)

    onExpandedChanged: showsWholeStack = false

    HealthTheme {
        id: look
        item: row
    }
    Rectangle {
        anchors.fill: parent
        radius: look.px(10)
        color: look.card
        border.color: look.line
    }
    RowButton {
        id: header
        objectName: "header"
        width: row.width
        height: look.px(52)
        theme: look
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
            anchors.leftMargin: look.px(14)
            theme: look
            health: row.values?.health ?? Health.Unhealthy
            neutral: row.values?.neutral ?? false
        }
        HealthText {
            id: title
            anchors { left: glyph.right; right: when.left; margins: look.px(12) }
            y: look.px(8)
            theme: look
            size: 14
            font.weight: Font.DemiBold
            text: row.values?.title ?? ""
        }
        HealthText {
            id: when
            anchors { right: parent.right; rightMargin: look.px(14); baseline: title.baseline }
            theme: look
            size: 12
            color: look.muted
            text: row.values?.when ?? ""
        }
        HealthText {
            id: message
            anchors { left: title.left; right: hint.left; rightMargin: look.px(12) }
            anchors { top: title.bottom; topMargin: look.px(2) }
            theme: look
            color: look.muted
            text: row.values?.message ?? ""
        }
        HealthText {
            id: hint
            anchors { right: when.right; baseline: message.baseline }
            theme: look
            size: 12
            font.underline: true
            text: row.expanded ? qsTr("Close") : qsTr("Details")
        }
    }
    Column {
        id: details
        anchors { left: parent.left; right: parent.right; top: header.bottom }
        anchors { leftMargin: look.px(48); rightMargin: look.px(14) }
        spacing: look.px(8)
        bottomPadding: look.px(12)

        HealthText {
            width: details.width
            visible: row.expanded && title.truncated
            theme: look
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
                readonly property bool folds: (words?.wholeText ?? "") !== ""

                HealthTheme {
                    id: sectionLook
                    item: section
                    zoom: row.zoom
                }
                HealthText {
                    width: details.width
                    theme: sectionLook
                    size: 12
                    wraps: true
                    color: sectionLook.muted
                    font.weight: Font.DemiBold
                    text: section.words?.caption ?? ""
                }
                HealthText {
                    width: details.width
                    theme: sectionLook
                    wraps: true
                    maximumLineCount: 1000
                    text: (section.folds && row.showsWholeStack ? section.words?.wholeText
                                                                : section.words?.text) ?? ""
                }
                Item {
                    width: details.width
                    height: unfold.height + sectionLook.px(6)
                    visible: section.folds

                    LabelledButton {
                        id: unfold
                        objectName: "unfold"
                        anchors { left: parent.left; bottom: parent.bottom }
                        theme: sectionLook
                        label: row.showsWholeStack ? qsTr("Fold the stack")
                                                   : qsTr("Show the whole stack")
                        activeFocusOnTab: row.ListView.isCurrentItem || activeFocus
                        onClicked: row.showsWholeStack = !row.showsWholeStack
                    }
                }
            }
        }
    }
}
