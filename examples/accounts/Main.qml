import QtQuick
import QtQuick.Layouts
import Accounts
import Steward

Window {
    id: window

    required property SyncClient client
    required property Supervisor accounts

    width: 640
    height: 520
    minimumWidth: 560
    minimumHeight: 300
    visible: true
    title: qsTr("Steward accounts")
    color: palette.window
    palette.window: "#eef1f5"
    palette.windowText: "#1d2733"

    Component.onCompleted: client.problem.connect(message => problem.text = message)

    ColumnLayout {
        anchors { fill: parent; margins: 16 }
        spacing: 12

        PlainText {
            text: qsTr("Accounts (syncs so far: %1)").arg(window.client.syncCount)
            font { pixelSize: 20; bold: true }
        }
        HealthDashboard {
            Layout.fillWidth: true
            Layout.fillHeight: true
            padding: 0
            controller: window.accounts
        }
        PlainText {
            id: problem
            objectName: "problem"
            Layout.fillWidth: true
            visible: text !== ""
            wrapMode: Text.Wrap
            color: "#b3261e"
        }
        RowLayout {
            spacing: 8

            Field {
                id: name
                objectName: "name"
                hint: qsTr("Name")
            }
            Field {
                id: password
                objectName: "password"
                hint: qsTr("Password (it is \"secret\")")
                echoMode: TextInput.Password
            }
            PushButton {
                objectName: "add"
                text: qsTr("Add")
                enabled: name.text !== ""
                onClicked: {
                    problem.text = ""
                    window.client.add(name.text, password.text)
                }
            }
            PushButton {
                objectName: "remove"
                text: qsTr("Remove")
                enabled: name.text !== ""
                onClicked: {
                    problem.text = ""
                    window.client.remove(name.text)
                }
            }
        }
    }
}
