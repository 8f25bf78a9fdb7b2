import QtQuick

// A list whose rows may be taller than itself, and can still be read in full by keyboard.
ListView {
    id: list

    // The row that stays in view while it grows, until the user moves on.
    property int keptIndex: -1

    // The user has moved in it with a key.
    signal navigated

    function keepInView(index: int) {
        keptIndex = index
        rowResized()
    }

    // A row grows in the middle of a layout pass, when the view cannot be moved.
    function rowResized() {
        Qt.callLater(showKeptRow)
    }

    function showKeptRow() {
        if (keptIndex >= 0)
            positionViewAtIndex(keptIndex, ListView.Contain)
    }

    function select(index: int) {
        currentIndex = Math.max(0, Math.min(count - 1, index))
        positionViewAtIndex(currentIndex, ListView.Contain)
    }

    // Scrolls through what is hidden of the current row, and only then moves on by `rows`.
    function step(rows: int, distance: real) {
        const above = contentY - currentItem.y
        const below = currentItem.height - above - height
        if (rows > 0 && below >= 1 && above > -height)
            contentY += Math.min(below, distance)
        else if (rows < 0 && above >= 1 && below > -height)
            contentY -= Math.min(above, distance)
        else
            select(currentIndex + rows)
    }

    clip: true
    reuseItems: true
    // Qt 6.4 warns if the rows go while it is making one in advance.
    cacheBuffer: 0
    boundsBehavior: Flickable.StopAtBounds
    keyNavigationEnabled: false
    highlightFollowsCurrentItem: false

    Accessible.role: Accessible.List
    Accessible.name: qsTr("Services and health checks")

    onMovementStarted: keptIndex = -1
    onCountChanged: {
        keptIndex = -1
        // Tab enters at the current row, so there must be one.
        if (currentIndex < 0 && count > 0)
            currentIndex = 0
    }
    Keys.onPressed: event => {
        if (!currentItem)
            return
        const page = Math.max(1, Math.floor(height * count / contentHeight) - 1)
        switch (event.key) {
        case Qt.Key_Up: step(-1, height / 3); break
        case Qt.Key_Down: step(1, height / 3); break
        case Qt.Key_PageUp: step(-page, height * 0.9); break
        case Qt.Key_PageDown: step(page, height * 0.9); break
        case Qt.Key_Home: select(0); break
        case Qt.Key_End: select(count - 1); break
        default: return
        }
        keptIndex = -1
        event.accepted = true
        navigated()
    }
    // Tab has brought the focus here, perhaps to a row that was scrolled away.
    Keys.onReleased: event => {
        if (event.key === Qt.Key_Tab || event.key === Qt.Key_Backtab)
            select(currentIndex)
    }
}
