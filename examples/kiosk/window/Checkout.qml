pragma ComponentBehavior: Bound
import QtQuick
import QtQuick.Layouts
import Kiosk

// The latest sales, the totals since the kiosk started, and the payment of what is due.
Card {
    id: checkout

    required property KioskView kiosk

    component Total: ColumnLayout {
        property alias label: caption.text
        property alias value: figure.text

        Layout.preferredWidth: 100
        spacing: 0

        PlainText {
            id: figure
            Layout.fillWidth: true
            font.pixelSize: 24
            font.bold: true
            fontSizeMode: Text.HorizontalFit
        }
        PlainText {
            id: caption
            color: Theme.muted
            font.pixelSize: 13
        }
    }

    title: qsTr("Latest sales")

    LatestRows {
        id: sales
        rowHeight: 32

        delegate: RowLayout {
            id: row

            required property int index
            readonly property var sale: checkout.kiosk.latestSales[index]
                                        ?? { item: "", barcode: "", price: "" }

            width: sales.width
            height: sales.rowHeight

            PlainText {
                Layout.fillWidth: true
                text: row.sale.item
                font.bold: row.index === 0
            }
            PlainText {
                Layout.maximumWidth: 140
                text: row.sale.barcode
                color: Theme.muted
                font.pixelSize: 12
            }
            PlainText {
                Layout.preferredWidth: 56
                text: row.sale.price
                font.bold: row.index === 0
                horizontalAlignment: Text.AlignRight
            }
        }
    }
    Rectangle {
        Layout.fillWidth: true
        implicitHeight: 1
        color: Theme.line
    }
    RowLayout {
        Total {
            label: qsTr("Accepted")
            value: checkout.kiosk.acceptedCount
        }
        Total {
            label: qsTr("Uploaded")
            value: checkout.kiosk.uploadedCount
        }
        Total {
            label: qsTr("Printed")
            value: checkout.kiosk.printedCount
        }
        Total {
            label: qsTr("Takings")
            value: checkout.kiosk.takings
        }
    }
    RowLayout {
        spacing: 12

        FaultButton {
            Layout.fillWidth: false
            text: qsTr("Pay %1").arg(checkout.kiosk.due)
            enabled: checkout.kiosk.canPay
            onClicked: checkout.kiosk.pay()
        }
        PlainText {
            Layout.fillWidth: true
            text: checkout.kiosk.paymentStatus
            font.pixelSize: 13
            wrapMode: Text.Wrap
            maximumLineCount: 2
        }
    }
}
