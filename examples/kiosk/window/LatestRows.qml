import QtQuick
import QtQuick.Layouts

// Fills its space with as many whole rows as fit. Rows are made once and read their own entry,
// so a list that changes many times a second stays cheap.
Item {
    id: root

    property int rowHeight
    property alias delegate: rows.delegate

    Layout.fillWidth: true
    Layout.fillHeight: true

    Column {
        Repeater {
            id: rows
            model: Math.max(0, Math.floor(root.height / root.rowHeight))
        }
    }
}
