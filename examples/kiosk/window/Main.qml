pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Kiosk
import Steward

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
    palette.window: Theme.page
    palette.windowText: Theme.ink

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
        StatusBadge {
            anchors { right: parent.right; margins: 24; verticalCenter: parent.verticalCenter }
            zoom: 1.2
            health: window.kiosk.controller.ready ? Health.Ok : Health.Unhealthy
            text: window.kiosk.controller.ready ? qsTr("Ready to scan") : qsTr("Out of service")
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

            GridLayout {
                columns: 2
                columnSpacing: 12
                rowSpacing: 8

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
                FaultButton {
                    text: qsTr("Crash printer")
                    onClicked: window.kiosk.printerFaultWanted("crash")
                }
                FaultButton {
                    text: qsTr("Hang printer")
                    onClicked: window.kiosk.printerFaultWanted("hang")
                }
                FaultButton {
                    Layout.columnSpan: 2
                    text: qsTr("Freeze this window")
                    onClicked: window.kiosk.freezeWanted()
                }
            }
        }
    }

    ColumnLayout {
        anchors { left: shop.right; right: parent.right; top: header.bottom; bottom: parent.bottom }
        anchors.margins: 16
        spacing: 16

        HealthDashboard {
            Layout.fillWidth: true
            Layout.fillHeight: true
            padding: 0
            controller: window.kiosk.controller
        }
        Card {
            Layout.preferredHeight: Math.max(88, window.height - 552)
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
