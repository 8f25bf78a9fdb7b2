import QtQuick
import QtQuick.Layouts
import Accounts

Window {
    id: window

    required property SyncClient client

    width: 640
    height: 440
    minimumWidth: 560
    minimumHeight: 300
    visible: true
    title: qsTr("Steward accounts")
    color: "#f3f5f8"

    Connections {
        target: window.client
        function onProblem(message: string) { problem.text = message }
    }

    ColumnLayout {
        anchors { fill: parent; margins: 16 }
        spacing: 12

        PlainText {
            text: qsTr("Accounts (syncs so far: %1)").arg(window.client.syncCount)
            font { pixelSize: 20; bold: true }
        }
        ServiceList {
            Layout.fillWidth: true
            Layout.fillHeight: true
            model: window.client.services
        }
        PlainText {
            id: problem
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
