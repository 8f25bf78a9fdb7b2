import QtQuick
import QtQuick.Layouts

// The rows of a Steward::ServiceModel.
ColumnLayout {
    property alias model: rows.model

    spacing: 14

    Repeater {
        id: rows

        delegate: HealthRow {
            required property string healthMessage
            required property string errorText
            required property int totalRestarts

            detail: healthMessage || (errorText ? qsTr("Last failure: %1").arg(errorText)
                                                : qsTr("No failures"))
            note: totalRestarts === 1 ? qsTr("1 restart") : qsTr("%1 restarts").arg(totalRestarts)
        }
    }
}
