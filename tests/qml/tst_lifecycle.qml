import QtQuick
import Steward
import StewardTests

DashboardCase {
    id: test
    name: "Lifecycle"

    function isTicking(index: int): bool {
        return findChild(row(index), "countdown").running
    }

    Component {
        id: slowRow

        ServiceRow {
            model: ({ name: "scanner", state: ServiceState.Starting, health: Health.Degraded,
                      healthMessage: "still starting" })
        }
    }

    Component {
        id: summaryComponent

        HealthSummary {}
    }

    function test_failureBackoffRestartAndShutdown() {
        rig.add("database")
        rig.add("scanner")
        dashboard.controller = rig.controller
        expectBanner("Not started", Health.Degraded)
        expect(row(1), "Pending")

        rig.hangAtStart("scanner")
        rig.start()
        expectBanner("Starting", Health.Degraded)
        rig.release("scanner")
        expectBanner("Everything is working", Health.Ok)
        verify(!isTicking(1))

        rig.fail("scanner", ["cannot read", "port is gone"])
        expectBanner("Needs attention", Health.Unhealthy)
        for (const text of ["Backoff", "Unhealthy · cannot read", "1 restart", "Retry in"])
            expect(row(1), text)
        verify(isTicking(1) && !isTicking(0))

        rig.advance(600000)
        expectBanner("Everything is working", Health.Ok)
        expect(row(1), "Last failure: cannot read: port is gone")
        verify(!shows(row(1), "Retry") && !isTicking(1))
        compare(Array.from(find(row(1), "history").history).map(entry => Number(entry.state)),
                [ServiceState.Running, ServiceState.Backoff, ServiceState.Running])

        rig.fail("scanner", ["cannot read", "port is gone"])
        toggle(1)
        expect(row(1), "Caused by")
        verify(labels(row(1)).some(label => label.text === "port is gone"))
        mouseClick(find(row(1), "restart"))
        expectBanner("Everything is working", Health.Ok)
        compare(rig.startCount("scanner"), 3)

        rig.hangAtStop("database")
        rig.stop()
        expectBanner("Shutting down", Health.Degraded)
        tryVerify(() => !test.find(test.row(1), "restart"))
        rig.release("database")
        expectBanner("Stopped", Health.Degraded)
        verify(banner.neutral)
        expect(row(0), "Stopped")
    }

    function test_countdownFallsAndTicksOnlyWhileSeen() {
        rig.add("scanner")
        show(rig.controller)
        rig.fail("scanner", ["gone"])
        const note = labels(row(0)).find(label => label.text.startsWith("Retry in"))
        const first = note.text
        tryVerify(() => note.text !== first)
        verify(/^Retry in 9 min \d+ s/.test(note.text), note.text)

        dashboard.visible = false
        verify(!isTicking(0))
        dashboard.visible = true
        verify(isTicking(0))
        window.hide()
        verify(!isTicking(0))
    }

    function test_countdownIgnoresTheSystemTime_data() {
        return [{ tag: "suspend", shift: 7200 }, { tag: "set back", shift: -7200 }]
    }

    function test_countdownIgnoresTheSystemTime(data) {
        const countdown = () => findChild(row(0), "countdown").text
        rig.add("scanner")
        show(rig.controller)
        compare(countdown(), "")
        rig.fail("scanner", ["gone"])
        const before = Date.now()
        if (!rig.shiftSystemTime(data.shift))
            skip("The system time cannot be shifted here")
        try {
            fuzzyCompare((Date.now() - before) / 1000, data.shift, 60)
            const first = countdown()
            tryVerify(() => countdown() !== first)
            verify(/^Retry in 9 min/.test(countdown()), countdown())

            // A row that is made afterwards.
            dashboard.controller = null
            tryVerify(() => !row(0))
            dashboard.controller = rig.controller
            tryVerify(() => !!row(0))
            verify(/^Retry in 9 min/.test(countdown()), countdown())
        } finally {
            rig.shiftSystemTime(0)
        }
    }

    function test_deadOptionalServiceIsNotGreen() {
        rig.add("uploader", { importance: Importance.Optional, maxRestarts: 0 })
        show(rig.controller)
        rig.fail("uploader", ["offline"])
        expectBanner("Working, with problems", Health.Degraded)
        verify(!banner.neutral)
        expect(banner, "1 unhealthy")
        expect(row(0), "Failed")
    }

    function test_switchingOffTheCauseLeavesAReason() {
        rig.add("database", { maxRestarts: 0 })
        rig.failStarts("database")
        show(rig.controller)
        expectBanner("Unable to start", Health.Unhealthy)
        toggle(0)
        switchOff(0)
        expect(banner, "database: switched off")
    }

    function test_unableToStart() {
        rig.add("database", { maxRestarts: 0 })
        rig.failStarts("database")
        show(rig.controller)
        expectBanner("Unable to start", Health.Unhealthy)
        toggle(0)
        rig.failStarts("database", 0)
        mouseClick(find(row(0), "restart"))
        expectBanner("Everything is working", Health.Ok)
    }

    function test_givingUpIsExplained() {
        rig.add("journal", { importance: Importance.Critical, maxRestarts: 0 })
        show(rig.controller)
        rig.fail("journal", ["disk is full"])
        expectBanner("Stopped with an error", Health.Unhealthy)
        expect(banner, "disk is full")
    }

    function test_checksFollowTheServices() {
        rig.add("database")
        rig.addCheck("disk", Health.Degraded, "nearly full")
        show(rig.controller)
        compare(list.count, 2)
        expect(row(1), "Degraded · nearly full")
        expectBanner("Working, with problems", Health.Degraded)
        toggle(1)
        verify(!find(row(1), "restart"))
        rig.stop()
        expect(row(1), "Not polled")
    }

    function test_checkIsNeutralUntilItAnswers_data() {
        return [{ tag: "readiness", gatesReadiness: true },
                { tag: "liveness", gatesReadiness: false }]
    }

    function test_checkIsNeutralUntilItAnswers(data: var) {
        rig.add("database")
        rig.addSlowCheck("disk", data.gatesReadiness)
        dashboard.controller = rig.controller
        rig.start()
        expect(row(0), "Running")
        expect(banner, "disk: not checked yet")
        expectBanner("Starting", Health.Degraded)
        expect(banner, "1 healthy")
        toggle(1)
        expect(row(1), "Not checked yet")
        verify(find(row(1), "header").neutral)
        verify(!shows(row(1), "Passing") && !shows(row(1), "Healthy"))
        verify(rig.controller.checks[0].pending)
        rig.saveScreenshot(dashboard, "pending-" + data.tag)

        rig.answerChecks()
        expectBanner("Everything is working", Health.Ok)
        expect(row(1), "Passing")
        expect(banner, "2 healthy")
    }

    function test_stoppedServiceIsNamed() {
        rig.add("database")
        rig.add("journal", { importance: Importance.Critical, errorsAreExpected: true })
        show(rig.controller)
        rig.fail("journal", ["closed"])
        expect(row(1), "Stopped")
        expect(banner, "journal: stopped")
        compare(banner.health, Health.Degraded)
        verify(!banner.neutral)
        verify(rig.accessible(banner).description.includes("journal: stopped"))
        rig.saveScreenshot(dashboard, "stopped")
    }

    function test_unfinishedStartIsNamedAndNotGreen() {
        rig.add("scanner")
        rig.hangAtStart("scanner")
        dashboard.controller = rig.controller
        verify(find(row(0), "header").neutral)
        rig.start()
        expect(row(0), "Starting")
        verify(find(row(0), "header").neutral)
        expect(banner, "scanner: ")
        verify(banner.health !== Health.Ok && !shows(row(0), "Healthy"))
    }

    function test_slowStartIsShownInItsRow() {
        const slow = createTemporaryObject(slowRow, window.contentItem)
        expect(slow, "Degraded · still starting")
        verify(!find(slow, "header").neutral)
    }

    function test_bannerNamesTheWorstFirst() {
        const names = ["a", "b", "c", "d", "e"]
        for (const name of names) {
            rig.add(name)
            rig.attach("child " + name)
        }
        show(rig.controller)
        for (const prefix of ["", "child "]) {
            rig.setStatus(prefix + "a", Health.Degraded, "slow")
            expect(banner, prefix + "a: slow")
            rig.fail(prefix + "e", ["gone"])
            expect(banner, `${prefix}e, ${prefix}a`)
            for (const name of ["b", "c", "d"])
                rig.setStatus(prefix + name, Health.Degraded, "slow")
            expect(banner, `${prefix}e, ${prefix}a, ${prefix}b and 2 more`)
            dashboard.controller = rig.supervisor
        }
    }

    function test_supervisorIsTheSumOfItsChildren() {
        show(rig.supervisor)
        expectBanner("No services", Health.Degraded)
        rig.hangAtStart("home")
        rig.attach("home")
        expectBanner("Starting", Health.Degraded)
        rig.release("home")
        rig.attach("work")
        rig.advance(0)
        expectBanner("Everything is working", Health.Ok)
        expect(banner, "2 healthy")
        rig.setStatus("home", Health.Degraded, "slow")
        expectBanner("Working, with problems", Health.Degraded)
        rig.fail("work", ["refused"])
        expectBanner("Needs attention", Health.Unhealthy)
        rig.detach("work")
        tryCompare(list, "count", 1)
        expectBanner("Working, with problems", Health.Degraded)
        rig.stop()
        expectBanner("Stopped", Health.Degraded)
    }

    function test_supervisorWithoutChildrenShowsItsState() {
        dashboard.controller = rig.supervisor
        expectBanner("Not started", Health.Degraded)
        rig.start()
        expectBanner("No services", Health.Degraded)
        rig.stop()
        expectBanner("Stopped", Health.Degraded)
    }

    function test_supervisorOutlivesItsChildren() {
        rig.attach("home", { errorsAreExpected: true })
        show(rig.supervisor)
        rig.fail("home", ["closed"])
        expect(row(0), "Stopped")
        expectBanner("Working, with problems", Health.Degraded)
        expect(banner, "home")
    }

    function test_supervisorsShutdownIsExplained() {
        rig.attach("home")
        rig.attach("work", { stopError: "cannot log out" })
        show(rig.supervisor)
        rig.hangAtStop("home")
        rig.stop()
        expectBanner("Shutting down", Health.Degraded)
        rig.release("home")
        expectBanner("Stopped with an error", Health.Unhealthy)
        expect(banner, "work: ")
        expect(banner, "cannot log out")
        rig.saveScreenshot(dashboard, "supervisor-stopped")
    }

    function test_summarySignalsOnlyWhatChanged() {
        rig.attachMany(20)
        show(rig.supervisor)
        rig.setStatus("child 3", Health.Degraded, "slow")
        const summary = createTemporaryObject(summaryComponent, test, { source: rig.supervisor })
        const heard = []
        summary.verdictChanged.connect(() => heard.push("verdict"))
        summary.reasonChanged.connect(() => heard.push("reason"))
        summary.countsChanged.connect(() => heard.push("counts"))

        rig.setStatus("child 3", Health.Degraded, "slower")
        compare(heard, ["reason"])
        rig.attach("one more")
        rig.advance(0)
        compare(summary.healthyCount, 20)
        compare([...new Set(heard.slice(1))], ["counts"])
    }

    function test_sourceMayBeSwappedClearedAndDestroyed() {
        rig.add("database")
        rig.addCheck("disk", Health.Ok, "")
        rig.attach("database")
        show(rig.controller)
        toggle(0)

        dashboard.controller = rig.supervisor
        compare(list.count, 1)
        verify(!row(0).expanded)
        dashboard.controller = null
        compare(list.count, 0)
        expectBanner("No services", Health.Degraded)

        dashboard.controller = rig.controller
        layOut()
        toggle(0)
        expectBanner("Everything is working", Health.Ok)
        rig.destroySources()
        layOut()
        compare(dashboard.controller, null)
        compare(list.count, 0)
        expectBanner("No services", Health.Degraded)
    }

    function test_restartIsHiddenOrRefused() {
        rig.add("scanner")
        rig.add("fixed", { maxRestarts: 0, noRestartReason: "it holds a licence" })
        show(rig.controller)
        toggle(1)
        verify(!find(row(1), "restart"))
        toggle(0)
        dashboard.allowRestart = false
        verify(!find(row(0), "restart"))
        dashboard.allowRestart = true

        // The row has not yet heard of the shutdown.
        const restart = find(row(0), "restart")
        rig.stop()
        rig.pressAccessibly(restart)
        expect(row(0), "shutdown has begun")
    }
}
