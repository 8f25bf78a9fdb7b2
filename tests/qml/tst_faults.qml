import QtQuick
import Steward
import StewardTests

// What is wrong comes into view, and is put plainly.
DashboardCase {
    id: test
    name: "Faults"
    findsFaults: true

    readonly property var names: ["database", "journal", "prices", "payments", "display", "sound",
                                  "lights", "updates", "camera", "scales", "printer", "scanner"]
    readonly property string hang: "timed out: no answer within 5000 ms; its thread has been "
                                   + "executing a call to 'scanner' (main.cpp:12) for 5 s"

    function stage(screen: var) {
        useScreen(screen)
        for (const name of names)
            rig.add(name)
        show(rig.controller)
    }

    function expectInView(index: int) {
        tryVerify(() => isInView(row(index)), 30000, `row ${index} is in view`)
    }

    function expectSignpost(name: string, label: string) {
        tryVerify(() => (find(test.dashboard, name)?.label ?? "") === label, 30000, label)
    }

    function test_opensAtTheWorst_data() {
        return screens()
    }

    function test_opensAtTheWorst(data: var) {
        stage(data)
        dashboard.controller = null
        rig.setStatus("database", Health.Degraded, "busy with a call to 'database' (main.cpp:12)")
        rig.setStatus("printer", Health.Degraded, "failed 5 times within an hour, last: jammed")
        rig.setStatus("scanner", Health.Unhealthy, hang)
        dashboard.controller = rig.controller
        expectInView(11)
        expectSignpost("faultsAbove", "1 problem above")
        expectSignpost("faultsBelow", "")
        rig.saveScreenshot(dashboard, "faults-" + data.tag)

        tap(find(dashboard, "faultsAbove"))
        expectInView(0)
        expectSignpost("faultsAbove", "")
        tryVerify(() => test.find(test.dashboard, "faultsBelow") !== null, 30000)
        rig.saveScreenshot(dashboard, `faults-${data.tag}-top`)
        tap(find(dashboard, "faultsBelow"))
        tryVerify(() => test.isInView(test.row(10)) || test.isInView(test.row(11)), 30000)
        verify(!row(10)?.expanded && !row(11)?.expanded)
    }

    function test_sixRowsFitAKiosk() {
        stage(screens()[1])
        verify(isInView(row(5)))
    }

    function test_nothingMovesUnderAFinger() {
        stage(screens()[1])
        find(dashboard, "finder").patience = 1
        const header = find(row(0), "header")
        const touch = touchEvent(header)
        touch.press(0, header).commit()
        rig.fail("scanner", ["unplugged"])
        expectSignpost("faultsBelow", "1 problem below")
        verify(list.atYBeginning)

        // Nor while a row is being read.
        touch.release(0, header).commit()
        verify(row(0).expanded)
        rig.fail("printer", ["jammed"])
        expectSignpost("faultsBelow", "2 problems below")
        verify(list.atYBeginning)

        toggle(0)
        expectInView(10)
    }

    function test_staysStillAfterAKey() {
        stage(screens()[1])
        find(dashboard, "finder").patience = 3600000
        keySequence("Tab")
        keySequence("Down")
        rig.fail("scanner", ["unplugged"])
        expectSignpost("faultsBelow", "1 problem below")
        verify(list.atYBeginning)
    }

    function test_followsChildrenThatComeAndGo() {
        rig.attachMany(300)
        show(rig.supervisor)
        rig.fail("child 150", ["gone"])
        expectInView(150)
        rig.fail("child 2", ["gone"])
        rig.fail("child 299", ["gone"])
        expectSignpost("faultsAbove", "1 problem above")
        expectSignpost("faultsBelow", "1 problem below")
        rig.detach("child 2")
        expectSignpost("faultsAbove", "")
        tap(find(dashboard, "faultsBelow"))
        expectInView(298)
    }

    function test_healthIsSaidOnce() {
        rig.add("scanner", { threshold: 1 })
        show(rig.controller)
        rig.setStatus("scanner", Health.Unhealthy, "no reply")
        rig.advance(60000)
        expect(row(0), "Backoff")
        verify(labels(row(0)).some(label => label.text === "Unhealthy · no reply"))
    }
}
