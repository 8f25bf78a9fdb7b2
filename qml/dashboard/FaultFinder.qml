import QtQuick
import Steward

// Lies over the list of services, and brings those at fault into view. The rows keep their order,
// and the list moves by itself only while nobody is using it. Signposts lead to the others.
Item {
    id: finder

    required property HealthTheme theme
    required property RowList list
    property alias model: faults.model
    // For a use of the list that cannot be seen from here.
    property bool held: false
    // How long the list stays still after it was used or has moved, in milliseconds.
    property alias patience: pause.interval

    component Signpost: LabelledButton {
        id: signpost

        property int count: 0

        anchors.horizontalCenter: parent.horizontalCenter
        visible: count > 0
        // qmllint disable
        focusPolicy: Qt.NoFocus // The keys reach every row anyway.
        // qmllint enable
        labelColor: theme.card

        background: Rectangle {
            anchors { fill: parent; topMargin: signpost.theme.px(7) }
            anchors.bottomMargin: anchors.topMargin
            radius: height / 2
            color: signpost.down ? signpost.theme.muted : signpost.theme.ink
        }
    }

    function noteUse() {
        pause.restart()
    }

    onVisibleChanged: self.noteFault()

    QtObject {
        id: self

        readonly property bool inUse: finger.active || finder.list.moving || finder.held
        readonly property vector3d extent: Qt.vector3d(finder.list.contentY, finder.list.height,
                                                       finder.list.contentHeight)
        property bool hasNewFault: false
        // The rows whose two lines can be read.
        property int first: 0
        property int last: -1
        property bool showsAnOpenRow: false

        function rowAt(y: real): int {
            const list = finder.list
            const index = list.indexAt(1, list.contentY + y)
            return index >= 0 ? index : list.indexAt(1, list.contentY + y - list.spacing)
        }

        function survey() {
            const list = finder.list
            list.forceLayout()
            const top = rowAt(0)
            const bottom = rowAt(list.height - finder.theme.px(48))
            const isCut = list.contentY - (list.itemAtIndex(top)?.y ?? 0) > finder.theme.px(12)
            const isOpen = index => (list.itemAtIndex(index) as ServiceRow)?.expanded ?? false
            first = Math.max(0, isCut && !isOpen(top) ? top + 1 : top)
            last = bottom >= 0 ? bottom : list.count - 1
            showsAnOpenRow = false
            for (let index = first; index <= last && list.itemAtIndex(index); ++index)
                showsAnOpenRow = showsAnOpenRow || isOpen(index)
            above.count = faults.count(0, first - 1)
            below.count = faults.count(last + 1, list.count - 1)
        }

        function refresh() {
            survey()
            if (!hasNewFault || !finder.visible || inUse || pause.isRunning() || showsAnOpenRow)
                return
            hasNewFault = false
            show(faults.worstOutside(first, last))
        }

        function noteFault() {
            hasNewFault = true
            soon.start()
        }

        // The row ends up below the upper signpost.
        function show(index: int) {
            if (index < 0)
                return
            const list = finder.list
            list.keptIndex = -1
            list.positionViewAtIndex(index, ListView.Beginning)
            const room = (list.itemAtIndex(index)?.y ?? 0) - list.contentY
            list.contentY = Math.max(list.originY, list.contentY - Math.max(0, above.height - room))
            pause.restart()
        }

        onInUseChanged: finder.noteUse()
        onExtentChanged: soon.start()
    }
    FaultIndex {
        id: faults
        onChanged: soon.start()
        onWorsened: self.noteFault()
    }
    Delay {
        id: pause
        interval: 10000
        onTriggered: soon.start()
    }
    // The list cannot be measured or moved in the middle of its own layout.
    Delay {
        id: soon
        interval: 20
        onTriggered: self.refresh()
    }
    PointHandler {
        id: finger
    }
    Signpost {
        id: above
        objectName: "faultsAbove"
        anchors.top: parent.top
        theme: finder.theme
        label: count === 1 ? qsTr("1 problem above") : qsTr("%n problems above", "", count)
        onClicked: self.show(faults.nearest(self.first - 1, 0))
    }
    Signpost {
        id: below
        objectName: "faultsBelow"
        anchors.bottom: parent.bottom
        theme: finder.theme
        label: count === 1 ? qsTr("1 problem below") : qsTr("%n problems below", "", count)
        onClicked: self.show(faults.nearest(self.last + 1, finder.list.count - 1))
    }
}
