pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Kiosk
import Steward

Window {
    id: window

    required property KioskView kiosk
    required property AbstractLogbook logbook
    property bool operatorPage: false
    property bool dark: false

    width: 1180
    height: 720
    minimumWidth: 1024
    minimumHeight: 600
    visible: true
    title: qsTr("Steward kiosk")
    color: Theme.page
    palette.window: Theme.page
    palette.windowText: Theme.ink

    onDarkChanged: Theme.dark = dark

    Rectangle {
        id: header
        width: parent.width
        height: 64
        color: Theme.header

        PlainText {
            anchors { left: parent.left; margins: 24; verticalCenter: parent.verticalCenter }
            text: window.operatorPage ? qsTr("Operator's page") : qsTr("Self-checkout")
            color: Theme.headerInk
            font.pixelSize: 22
            font.bold: true
        }
        HeaderButton {
            anchors { right: badge.left; margins: 16; verticalCenter: parent.verticalCenter }
            text: window.operatorPage ? qsTr("Checkout") : qsTr("Operator")
            onClicked: window.operatorPage = !window.operatorPage
        }
        StatusBadge {
            id: badge
            anchors { right: parent.right; margins: 24; verticalCenter: parent.verticalCenter }
            zoom: 1.2
            health: window.kiosk.controller.ready ? Health.Ok : Health.Unhealthy
            text: window.kiosk.controller.ready ? qsTr("Ready to scan") : qsTr("Out of service")
        }
    }

    HealthDashboard {
        anchors { top: header.bottom; bottom: parent.bottom }
        width: parent.width
        visible: window.operatorPage
        padding: 16
        controller: window.operatorPage ? window.kiosk.controller : null
        logbook: window.logbook
        showHistory: true
    }

    ColumnLayout {
        id: shop
        visible: !window.operatorPage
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
                    text: faulty ? qsTr("Plug in card reader") : qsTr("Unplug card reader")
                    faulty: !window.kiosk.readerPlugged
                    onClicked: window.kiosk.readerPlugged = faulty
                }
                FaultButton {
                    text: qsTr("Freeze this window")
                    onClicked: window.kiosk.freezeWanted()
                }
            }
        }
    }

    ColumnLayout {
        anchors { left: shop.right; right: parent.right; top: header.bottom; bottom: parent.bottom }
        anchors.margins: 16
        visible: !window.operatorPage
        spacing: 16

        HealthDashboard {
            Layout.fillWidth: true
            Layout.fillHeight: true
            padding: 0
            controller: window.kiosk.controller
        }
        Card {
            Layout.preferredHeight: Math.max(88, window.height - 584)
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
