import QtQuick
import QtQuick.Layouts

// The rows of a Steward::ServiceModel.
ListView {
    clip: true
    spacing: 6

    delegate: Rectangle {
        id: row

        required property string name
        required property int health
        required property string stateText
        required property string healthMessage

        width: ListView.view.width
        height: 44
        radius: 6

        RowLayout {
            anchors { fill: parent; leftMargin: 12; rightMargin: 12 }
            spacing: 12

            PlainText {
                Layout.preferredWidth: 150
                text: row.name
                font.bold: true
            }
            PlainText {
                Layout.preferredWidth: 90
                text: row.stateText
                color: ["#1b7a43", "#946200", "#b3261e"][row.health]
            }
            PlainText {
                Layout.fillWidth: true
                text: row.healthMessage
            }
        }
    }
}
