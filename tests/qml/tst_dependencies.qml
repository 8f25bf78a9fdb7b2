import QtQuick
import Steward
import StewardTests

// Services that wait, are switched off or report their progress.
DashboardCase {
    id: test
    name: "Dependencies"

    function sources() {
        return [{ tag: "required", importance: Importance.Required },
                { tag: "optional", importance: Importance.Optional },
                { tag: "children", supervised: true }]
    }

    // Adds "db", "store", which needs it, "ui", which needs that, and the unrelated "clock".
    function addChain(data: var, options: var): var {
        const add = (name, more) => data.supervised
                ? rig.attach(name, more)
                : rig.add(name, Object.assign({ importance: data.importance }, more))
        add("db", options)
        add("store", { dependsOn: ["db"] })
        add("ui", { dependsOn: ["store"] })
        add("clock", {})
        return data.supervised ? rig.supervisor : rig.controller
    }

    function expectReason(reason: string) {
        // Where the badges do not fit, the counts follow it.
        tryVerify(() => labels(banner)[1]?.text.split(" · ")[0] === reason, 30000, reason)
    }

    function test_offIsNeverGreen_data() {
        return sources()
    }

    function test_offIsNeverGreen(data: var) {
        show(addChain(data, { autoStart: false }))
        const isNeeded = data.importance === Importance.Required
        expectBanner(isNeeded ? "Not ready" : "Partly switched off", Health.Degraded)
        compare(banner.neutral, !isNeeded)
        expectReason("db: switched off")
        expect(banner, "1 healthy")
        expect(find(banner, "inactive"), "2 waiting · 1 off")
        verify(!shows(banner, "degraded"))
        expect(row(0), "Switched off")
        expect(row(2), "waiting for 'store'; 'db' is switched off")
        for (const item of [row(0), row(1), row(2), find(banner, "inactive")])
            verify(!hasGreen(item))
        verify(find(row(0), "header").neutral && hasGreen(row(3)))
        rig.saveScreenshot(dashboard, "off-" + data.tag)

        toggle(3)
        switchOff(3)
        expectBanner(isNeeded ? "Not ready" : "Switched off", Health.Degraded)
        expectReason("db, clock")
        expect(row(3), "Switched off")
        mouseClick(find(row(3), "switch"))
        toggle(0)
        mouseClick(find(row(0), "switch"))
        expectBanner("Everything is working", Health.Ok)
    }

    function test_bannerNamesTheRootCause_data() {
        return sources()
    }

    function test_bannerNamesTheRootCause(data: var) {
        show(addChain(data, {}))
        expectBanner("Everything is working", Health.Ok)
        // A dependant often notices first.
        rig.fail("store", ["cannot insert"])
        expectReason("store: cannot insert")
        rig.fail("db", ["locked"])
        expectReason("db: locked")
        verify(!banner.neutral)
        expect(row(2), "Waiting")
        toggle(2)
        verify(labels(row(2)).some(label => label.text === "store"))
        rig.advance(600000)
        expectBanner("Everything is working", Health.Ok)
    }

    function test_offHidesNoFault_data() {
        return sources()
    }

    function test_offHidesNoFault(data: var) {
        show(addChain(data, {}))
        rig.fail("store", ["cannot insert"])
        toggle(0)
        switchOff(0)
        expect(row(0), "Switched off")
        expect(banner, data.importance === Importance.Required ? "store, db" : "store: ")
        verify(!banner.neutral)
    }

    function test_anOptionalServiceMayBeNeeded() {
        rig.add("db", { importance: Importance.Optional, autoStart: false })
        rig.add("store", { dependsOn: ["db"] })
        show(rig.controller)
        expectBanner("Not ready", Health.Degraded)
        expectReason("db: switched off")
        verify(!banner.neutral)
    }

    function test_switchingOffAsksFirst_data() {
        return screens()
    }

    function test_switchingOffAsksFirst(data: var) {
        useScreen(data)
        show(addChain({ importance: Importance.Critical }, {}))
        toggle(0)
        const power = find(row(0), "switch")
        const spot = power.mapToItem(dashboard, 2, power.height / 2)
        const tapSpot = () => {
            touchEvent(test.dashboard).press(0, test.dashboard, spot.x, spot.y).commit()
                                      .release(0, test.dashboard, spot.x, spot.y).commit()
            layOut()
        }
        tapSpot()
        verify(shows(row(0), "Switch it off?") && !find(row(0), "cancel").showsFocus)
        rig.saveScreenshot(dashboard, "question-" + data.tag)
        tapSpot()
        rig.advance(0)
        verify(!shows(row(0), "Switch it off?") && power.checked && rig.controller.ready)

        // Closing the row drops the question.
        tap(power)
        toggle(0)
        toggle(0)
        tap(find(row(0), "switch"))
        tap(find(row(0), "confirm"))
        expect(row(0), "Switched off")
        expectBanner("Not ready", Health.Degraded)
        expectReason("db: switched off")
        verify(!banner.neutral)
        rig.saveScreenshot(dashboard, "not-ready-" + data.tag)
    }

    function test_waitingForAStartIsNotGreen() {
        dashboard.controller = addChain({ importance: Importance.Required }, {})
        rig.hangAtStart("db")
        rig.start()
        expect(row(1), "waiting for 'db'")
        expectReason("db: starting")
        expectBanner("Starting", Health.Degraded)
        verify(!hasGreen(row(1)) && !shows(row(1), "Healthy"))
    }

    function test_anUnansweredProbeIsNotGreen_data() {
        return sources()
    }

    function test_anUnansweredProbeIsNotGreen(data: var) {
        dashboard.controller = addChain(data, {})
        rig.hangAtStatus("clock")
        rig.start()
        expect(row(3), "Not ready")
        verify(shows(row(3), "Running") && !hasGreen(row(3)))
        expect(banner, "3 healthy")
        expect(banner, "clock")
        compare(banner.health, Health.Degraded)

        rig.release("clock")
        expectBanner("Everything is working", Health.Ok)
        expect(row(3), "Healthy")
    }

    function test_switchByKeyboardKeepsTheFocus() {
        rig.add("db")
        show(rig.controller)
        for (const key of ["Tab", "Return", "Tab", "Tab"])
            keySequence(key)
        const power = find(row(0), "switch")
        verify(power.showsFocus)
        compare(rig.accessible(power).role, Accessible.CheckBox)
        verify(rig.accessible(power).checked)

        for (const key of ["Space", "Escape", "Space"])
            keySequence(key)
        verify(find(row(0), "cancel").showsFocus)
        keyClick(Qt.Key_Backtab)
        compare(rig.accessible(window.activeFocusItem).name, "Switch off db")
        keySequence("Space")
        expect(row(0), "Switched off")
        verify(power.showsFocus && !find(row(0), "restart"))
        verify(!rig.accessible(power).checked)
        keySequence("Return")
        expect(row(0), "Running")
        verify(power.showsFocus && rig.accessible(power).checked)
        rig.pressAccessibly(power)
        rig.pressAccessibly(find(row(0), "confirm"))
        expect(row(0), "Switched off")

        dashboard.allowRestart = false
        verify(!find(row(0), "switch"))
        verify(find(row(0), "header").activeFocus)
    }

    function test_switchIsHiddenOrRefused() {
        rig.add("db")
        rig.add("fixed", { maxRestarts: 0, noRestartReason: "it holds a licence" })
        rig.addCheck("disk", Health.Ok, "")
        show(rig.controller)
        for (const index of [2, 1, 0])
            toggle(index)
        verify(!find(row(1), "switch") && !find(row(2), "switch"))

        // The row has not yet heard of the shutdown.
        const power = find(row(0), "switch")
        rig.stop()
        rig.pressAccessibly(power)
        rig.pressAccessibly(find(row(0), "confirm"))
        verify(shows(row(0), "Not switched off") && shows(row(0), "shutdown has begun"))
        verify(power.checked)
        tryVerify(() => !test.find(test.row(0), "switch"))
    }

    function test_progress() {
        rig.add("db")
        rig.hangAtStart("db")
        dashboard.controller = rig.controller
        rig.start()
        tryVerify(() => test.rig.startCount("db") === 1, 30000)
        verify(!find(row(0), "progress"))

        rig.reportProgress("db", "migrating", 0.25)
        expect(row(0), "25% · migrating")
        verify(rig.accessible(find(row(0), "header")).description.includes("25% · migrating"))
        const bar = find(row(0), "progress")
        compare(find(bar, "fill").width, bar.width / 4)
        verify(!find(bar, "dash"))

        rig.reportProgress("db", "indexing", -1)
        expect(row(0), "indexing")
        verify(!find(bar, "fill"))
        const place = find(bar, "dash").x
        wait(100)
        compare(find(bar, "dash").x, place)
        rig.reportProgress("db", "indexing", -1)
        tryVerify(() => test.find(bar, "dash").x !== place, 30000)

        rig.release("db")
        expect(row(0), "Running")
        verify(!find(row(0), "progress") && !shows(row(0), "indexing"))
    }
}
