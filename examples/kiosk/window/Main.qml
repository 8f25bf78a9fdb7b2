pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Kiosk

Window {
    id: window

    required property KioskView kiosk

    width: 1180
    height: 720
    minimumWidth: 1024
    minimumHeight: 600
    visible: true
    title: qsTr("Steward kiosk")
    color: Theme.page

    Rectangle {
        id: header
        width: parent.width
        height: 64
        color: Theme.ink

        PlainText {
            anchors { left: parent.left; margins: 24; verticalCenter: parent.verticalCenter }
            text: qsTr("Self-checkout")
            color: Theme.card
            font.pixelSize: 22
            font.bold: true
        }
        Badge {
            anchors { right: parent.right; margins: 24; verticalCenter: parent.verticalCenter }
            text: window.kiosk.ready ? qsTr("Ready to scan") : qsTr("Out of service")
            color: window.kiosk.ready ? Theme.good : Theme.bad
        }
    }

    ColumnLayout {
        id: shop
        anchors { left: parent.left; top: header.bottom; bottom: parent.bottom; margins: 16 }
        width: 420
        spacing: 16

        Checkout {
            Layout.fillHeight: true
            kiosk: window.kiosk
        }
        Card {
            title: qsTr("Cause a fault")

            RowLayout {
                spacing: 12

                FaultButton {
                    text: faulty ? qsTr("Plug in scanner") : qsTr("Unplug scanner")
                    enabled: window.kiosk.scannerIsSimulated
                    faulty: !window.kiosk.plugged
                    onClicked: window.kiosk.plugged = faulty
                }
                FaultButton {
                    text: faulty ? qsTr("Go online") : qsTr("Go offline")
                    faulty: !window.kiosk.online
                    onClicked: window.kiosk.online = faulty
                }
            }
        }
    }

    ColumnLayout {
        anchors { left: shop.right; right: parent.right; top: header.bottom; bottom: parent.bottom }
        anchors.margins: 16
        spacing: 16

        Card {
            title: qsTr("Services and checks")

            ServiceList {
                model: window.kiosk.services
            }
            HealthRow {
                name: qsTr("disk space")
                health: window.kiosk.diskHealth
                stateText: [qsTr("Ok"), qsTr("Degraded"), qsTr("Unhealthy")][health]
                detail: window.kiosk.diskMessage
            }
        }
        Card {
            Layout.fillHeight: true
            title: qsTr("Transitions, newest first")

            LatestRows {
                id: activity
                rowHeight: 22

                delegate: PlainText {
                    required property int index

                    width: activity.width
                    height: activity.rowHeight
                    text: window.kiosk.activity[index] ?? ""
                    font.pixelSize: 13
                }
            }
        }
    }
}
