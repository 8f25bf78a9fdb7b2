import QtQuick
import QtQuick.Layouts

// One service or check.
RowLayout {
    id: row

    required property string name
    required property int health
    required property string stateText
    property string detail
    property string note

    spacing: 14

    Badge {
        text: row.stateText
        color: Theme.healthColors[row.health]
    }
    ColumnLayout {
        spacing: 2

        PlainText {
            text: row.name
            font.bold: true
        }
        PlainText {
            Layout.fillWidth: true
            text: row.detail
            elide: Text.ElideMiddle
            color: Theme.muted
            font.pixelSize: 13
        }
    }
    PlainText {
        text: row.note
        color: Theme.muted
        font.pixelSize: 13
    }
}
