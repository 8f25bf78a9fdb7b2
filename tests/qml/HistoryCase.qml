import QtQuick
import Steward
import StewardTests

// Adds a scripted logbook, and ways to read the history page. Times are in hours ago.
DashboardCase {
    id: test

    property var logbook
    readonly property var running: ({ state: ServiceState.Running })
    readonly property var backoff: ({ state: ServiceState.Backoff, health: Health.Unhealthy })
    readonly property var off: ({ state: ServiceState.Off, health: Health.Degraded })

    function begin(hoursAgo: real) {
        logbook = createTemporaryObject(logbookComponent, test)
        logbook.add(hoursAgo, "Started")
    }

    function change(hoursAgo: real, service: string, fields: var) {
        logbook.add(hoursAgo, "ServiceChanged", Object.assign({ service }, fields))
    }

    function open() {
        dashboard.logbook = logbook
        dashboard.showHistory = true
        tryVerify(() => !shows(test.dashboard, "Reading the logbook"), 30000)
        layOut()
    }

    function press(text: string) {
        mouseClick(labels(dashboard).find(label => label.text === text))
        layOut()
    }

    function rowOf(listName: string, index: int): var {
        const view = find(dashboard, listName)
        view.forceLayout()
        return view.itemAtIndex(index)
    }

    function expectSummary(index: int, summary: string) {
        const read = () => rowOf("timelines", index)?.values.summary
        tryVerify(() => read() === summary, 30000, `${read()} becomes ${summary}`)
    }

    // Whether a day's timeline has this colour at that time.
    function isDrawn(index: int, hoursAgo: real, colorName: string): bool {
        const bar = find(rowOf("timelines", index), "bar")
        const at = bar.mapToItem(dashboard, bar.width * (1 - hoursAgo / 24), bar.height - 1)
        return Qt.colorEqual(grabImage(dashboard).pixel(at.x, at.y), bar[colorName])
    }

    Component {
        id: logbookComponent

        ScriptedLogbook {}
    }
}
