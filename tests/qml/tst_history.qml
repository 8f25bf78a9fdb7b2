import QtQuick
import Steward
import StewardTests

// Times are in hours ago. Set STEWARD_SCREENSHOTS to a directory to see what these tests see.
HistoryCase {
    id: test
    name: "History"

    function stageNight() {
        begin(30)
        for (const name of ["journal", "printer", "scanner", "uploader"])
            change(30, name, running)
        change(21, "printer", off)
        change(17, "printer", running)
        logbook.add(16, "ServiceFailed", { service: "scanner", message: "lost the scanner",
                                           count: 1200, until: 14 })
        change(16, "scanner", { state: ServiceState.Running, count: 3600, until: 14, uptime: 1 })
        logbook.add(11, "EndedUncleanly", { message: "the process ended without stopping" })
        logbook.add(8, "Started")
        for (const name of ["journal", "printer", "scanner", "uploader"])
            change(8, name, running)
        logbook.add(8, "CheckChanged", { service: "disk space" })
        change(6, "printer", { state: ServiceState.Running, health: Health.Degraded })
        logbook.add(4, "ServiceFailed", {
            service: "uploader", message: "cannot send 12 sales: stod",
            causes: ["cannot send 12 sales", "threw std::invalid_argument: stod"],
            stack: ["Price::parse(QByteArray const&) at price.cpp:41", "Uploader::send()"] })
        change(4, "uploader", backoff)
        change(3, "uploader", running)
    }

    function test_withoutALogbookThereAreNoTabs() {
        dashboard.showHistory = true
        verify(!shows(dashboard, "History") && banner.visible)
        compare(banner.y, dashboard.padding)
    }

    function test_readsOnlyWhileOpen() {
        begin(1)
        dashboard.logbook = logbook
        layOut()
        compare(logbook.reads, 0)
        press("History")
        expect(dashboard, "No failures were recorded")
        verify(dashboard.showHistory && !banner.visible && !list.visible)

        press("Status")
        const reads = logbook.reads
        change(0, "scanner", running)
        compare(logbook.reads, reads)
        verify(banner.visible && !shows(dashboard, "Application"))
    }

    function test_availability_data() {
        const fold = (state, uptime) => Object.assign({ count: 99, until: 4, uptime }, state)
        return [
            { tag: "always up", steps: [], summary: "100% available" },
            { tag: "down", steps: [[8, backoff], [6, running]], summary: "83.33% available" },
            { tag: "down for a moment", steps: [[8, backoff], [7.99999, running]],
              summary: "99.99% available" },
            { tag: "degraded is up", summary: "100% available",
              steps: [[8, { state: ServiceState.Running, health: Health.Degraded }]] },
            { tag: "running but unhealthy", summary: "91.66% available",
              steps: [[8, { state: ServiceState.Running, health: Health.Unhealthy }], [7, running]] },
            { tag: "waiting", steps: [[8, { state: ServiceState.Waiting }], [7, running]],
              summary: "91.66% available" },
            { tag: "off is neutral", steps: [[11, backoff], [10, off], [1, running]],
              summary: "66.66% available" },
            { tag: "always off", steps: [[12, off]], summary: "Not in use" },
            { tag: "folded failures", steps: [[8, backoff], [8, fold(running, 2)]],
              summary: "83.33% available" },
            { tag: "folded switching", steps: [[8, off], [8, fold(running, 2)]],
              summary: "100% available" }]
    }

    function test_availability(data: var) {
        begin(12)
        change(12, "scanner", running)
        for (const step of data.steps)
            change(step[0], "scanner", step[1])
        logbook.add(0, "Stopped")
        open()
        expectSummary(1, data.summary)
    }

    function test_unrecordedTimeIsUnknown_data() {
        return [{ tag: "Stopped", next: "Started", summary: "2 starts" },
                { tag: "EndedUncleanly", next: "Started", summary: "2 starts · 1 unclean end" },
                { tag: "Interrupted", next: "Resumed", summary: "1 start" }]
    }

    function test_unrecordedTimeIsUnknown(data: var) {
        begin(20)
        change(20, "scanner", running)
        change(17, "scanner", backoff)
        logbook.add(15, data.tag)
        logbook.add(1, data.next)
        change(1, "scanner", running)
        logbook.add(0, "Stopped")
        open()
        expectSummary(0, data.summary)
        expectSummary(1, "66.66% available")
        verify(isDrawn(1, 18, "healthy") && isDrawn(1, 16, "down") && isDrawn(1, 0.5, "healthy"))
        for (const hoursAgo of [22, 8])
            verify(!isDrawn(1, hoursAgo, "healthy") && !isDrawn(1, hoursAgo, "down"))

        const bar = find(rowOf("timelines", 1), "bar")
        const isMarked = hoursAgo => {
            const at = bar.mapToItem(test.dashboard, bar.width * (1 - hoursAgo / 24), 1)
            return Qt.colorEqual(grabImage(test.dashboard).pixel(at.x, at.y), bar.ink)
        }
        verify(isMarked(20) && !isMarked(10))
        compare(isMarked(1), data.next === "Started")
    }

    function test_timeSinceAnErrorIsUnknown() {
        begin(20)
        change(20, "scanner", running)
        change(10, "printer", running)
        open()
        verify(isDrawn(2, 5, "healthy"))
        logbook.setError("the disk is full")
        expect(dashboard, "The history may be incomplete: the disk is full")
        verify(isDrawn(2, 15, "healthy") && !isDrawn(2, 5, "healthy"))
    }

    function test_clockThatWasSetBack() {
        begin(2)
        change(2, "scanner", running)
        logbook.add(-5, "Interrupted")
        logbook.add(10, "Resumed")
        change(10, "scanner", backoff)
        change(6, "scanner", running)
        open()
        // Both spans reach the present, so the decimals grow while the test runs.
        verify(shows(rowOf("timelines", 1), "66."))
    }

    function test_dayAndWeek() {
        begin(72)
        change(72, "scanner", backoff)
        logbook.add(72, "ServiceFailed", { service: "scanner", message: "long ago" })
        change(48, "scanner", running)
        logbook.add(0, "Stopped")
        open()
        expectSummary(1, "100% available")
        verify(isDrawn(1, 23.5, "healthy") && !shows(dashboard, "long ago"))
        press("Week")
        expect(dashboard, "long ago")
        expectSummary(1, "1 failure · 66.66% available")
    }

    function test_failuresOpenAndStayOpen() {
        window.width = 1200
        stageNight()
        open()
        verify(shows(rowOf("failures", 1), "The application ended uncleanly"))
        verify(shows(rowOf("failures", 2), Number(1200).toLocaleString(Qt.locale(), "f", 0)))
        verify(!shows(dashboard, "price.cpp:41"))
        mouseClick(find(rowOf("failures", 0), "header"))
        verify(shows(dashboard, "price.cpp:41") && shows(dashboard, "std::invalid_argument"))

        logbook.add(0, "Stopped", { health: Health.Unhealthy, message: "1 left unfinished",
                                    unfinished: ["journal: it did not stop"] })
        tryCompare(find(dashboard, "failures"), "count", 4, 30000)
        verify(!rowOf("failures", 0).expanded && shows(rowOf("failures", 1), "price.cpp:41"))
        layOut()
        mouseClick(find(rowOf("failures", 0), "header"))
        verify(shows(dashboard, "journal: it did not stop"))
    }

    function test_newFailuresComeIntoView() {
        begin(2)
        for (let index = 0; index < 40; ++index)
            logbook.add(1, "ServiceFailed", { service: "old" })
        open()
        const failures = find(dashboard, "failures")
        for (let index = 0; index < 20; ++index)
            logbook.add(0.5, "ServiceFailed", { service: "new" })
        tryCompare(failures, "count", 60, 30000)
        layOut()
        verify(failures.atYBeginning && shows(rowOf("failures", 0), "new"))
        compare(failures.currentIndex, 0)
    }

    function test_textStaysText() {
        const markup = "<b>%1</b><img src='nowhere.png'>"
        begin(2)
        logbook.add(1, "ServiceFailed", { service: markup, message: markup + "x".repeat(100000),
                                          causes: [markup + "x".repeat(100000)],
                                          stack: ["main at " + markup] })
        logbook.setError(markup)
        open()
        mouseClick(find(rowOf("failures", 0), "header"))
        const showing = labels(dashboard).filter(label => label.text.includes(markup))
        compare(showing.length, 6)
        for (const label of showing)
            verify(label.textFormat === Text.PlainText && label.text.length <= 4096)
    }

    function test_keyboard() {
        const focused = () => test.rig.accessible(test.window.activeFocusItem)?.name
        const tabTo = name => {
            for (let presses = 0; presses < 10 && focused() !== name; ++presses)
                keyClick(Qt.Key_Tab)
            compare(focused(), name)
        }
        stageNight()
        dashboard.logbook = logbook
        tabTo("History")
        keyClick(Qt.Key_Space)
        expect(dashboard, "newest first")
        layOut()
        tabTo("Week")
        tabTo("Application")
        keyClick(Qt.Key_End)
        compare(focused(), "disk space")
        keyClick(Qt.Key_Tab)
        compare(focused(), "uploader")
        keyClick(Qt.Key_Return)
        verify(shows(dashboard, "price.cpp:41") && rig.accessible(window.activeFocusItem).checked)
        keyClick(Qt.Key_End)
        compare(focused(), "scanner")
        tabTo("Status")
        keyClick(Qt.Key_Return)
        verify(banner.visible)
    }

    function test_logbookMayGo_data() {
        return [{ tag: "while it is read", waits: false }, { tag: "later", waits: true }]
    }

    function test_logbookMayGo(data: var) {
        stageNight()
        dashboard.logbook = logbook
        dashboard.showHistory = true
        if (data.waits)
            expect(dashboard, "Application")
        logbook.destroy()
        tryVerify(() => test.banner.visible && !shows(test.dashboard, "History"))
    }

    function test_dashboardMayGoWhileAFailureIsOpen() {
        stageNight()
        const other = Qt.createQmlObject("import Steward; HealthDashboard { anchors.fill: parent }",
                                         window.contentItem)
        other.logbook = logbook
        other.showHistory = true
        expect(other, "cannot send 12 sales")
        grabImage(other)
        mouseClick(find(find(other, "failures"), "header"))
        expect(other, "Close")
        other.destroy()
        tryVerify(() => test.window.contentItem.children.length === 1)
    }

    function test_manualLoadsAndLints() {
        stageNight()
        const [code] = rig.manualExamples("history.md")
        compare(rig.lint(code), "")
        const given = code.replace(/required (property Controller \w+)/, "$1: test.rig.controller")
                          .replace(/required (property AbstractLogbook \w+)/, "$1: test.logbook")
        expect(createTemporaryQmlObject(given, window.contentItem), "History")
    }

    function test_fits_data() {
        const light = { page: "#eef1f5", ink: "#17212e" }
        const dark = { page: "#1d2026", ink: "#eceff3" }
        return [{ tag: "small-light", width: 480, height: 320, colors: light },
                { tag: "small-dark", width: 480, height: 320, colors: dark },
                { tag: "medium-light", width: 800, height: 720, colors: light },
                { tag: "large-light", width: 1920, height: 1080, colors: light },
                { tag: "large-dark", width: 1920, height: 1080, colors: dark }]
    }

    function verifyFit() {
        for (const label of labels(dashboard)) {
            const left = label.mapToItem(dashboard, 0, 0).x
            verify(left >= 0 && left + label.width <= dashboard.width, "place of " + label.text)
            verify(!label.truncated, "fit of " + label.text)
        }
        const tabs = labels(dashboard).filter(label => /^(History|Timelines)$/.test(label.text))
        verify(tabs.length < 2 || tabs[1].mapToItem(tabs[0], 0, 0).x > tabs[0].width + 8)
    }

    function test_fits(data: var) {
        window.width = data.width
        window.height = data.height
        window.palette.window = data.colors.page
        window.palette.windowText = data.colors.ink
        stageNight()
        open()
        rig.saveScreenshot(dashboard, "history-" + data.tag)
        verifyFit()
        verify(isDrawn(1, 20, "healthy"))

        if (!find(dashboard, "failures"))
            press("Failures")
        mouseClick(find(rowOf("failures", 0), "header"))
        tryVerify(() => rowOf("failures", 0).height > 150)
        rig.saveScreenshot(dashboard, `history-${data.tag}-open`)
        verifyFit()
    }
}
