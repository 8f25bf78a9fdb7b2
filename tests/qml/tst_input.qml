import QtQuick
import Steward
import StewardTests

DashboardCase {
    id: test
    name: "Input"

    function test_keyboard() {
        rig.add("database")
        rig.add("scanner")
        rig.addCheck("disk", Health.Ok, "")
        show(rig.controller)

        keySequence("Tab")
        verify(find(row(0), "header").showsFocus)
        keySequence("Down")
        verify(find(row(1), "header").showsFocus && !find(row(0), "header").showsFocus)
        keySequence("Return")
        verify(row(1).expanded)
        keySequence("Tab")
        verify(find(row(1), "restart").showsFocus)
        keySequence("Space")
        tryVerify(() => test.rig.startCount("scanner") === 2)

        keySequence("End")
        verify(find(row(2), "header").showsFocus)
        keySequence("Up")
        keySequence("Space")
        verify(!row(1).expanded)
        keySequence("Home")
        verify(find(row(0), "header").showsFocus)
        compare(rig.startCount("scanner"), 2)
    }

    function test_keyboardReadsARowTallerThanTheList() {
        window.width = 480
        window.height = 320
        rig.add("database")
        rig.add("scanner")
        show(rig.controller)
        rig.fail("database", ["word ".repeat(200), "the root cause"])
        toggle(0)
        const cause = labels(row(0)).find(label => label.text === "the root cause")
        verify(!isInView(cause))

        for (let presses = 0; presses < 20 && !isInView(cause); ++presses)
            keySequence("Down")
        verify(isInView(cause))
        compare(list.currentIndex, 0)
        keySequence("Tab")
        verify(isInView(find(row(0), "restart")))
    }

    function test_touch() {
        rig.add("scanner")
        show(rig.controller)
        tap(find(row(0), "header"))
        verify(row(0).expanded)
        verify(!find(row(0), "header").showsFocus)
        tap(find(row(0), "restart"))
        tryVerify(() => test.rig.startCount("scanner") === 2)
        verify(row(0).expanded)
    }

    function test_screenReader() {
        rig.add("scanner")
        show(rig.controller)
        rig.fail("scanner", ["unplugged"])
        compare(rig.accessible(banner).name, "Needs attention")
        compare(rig.accessible(banner).description, "scanner: unplugged · 1 unhealthy")
        compare(rig.accessible(list).role, Accessible.List)

        const header = find(row(0), "header")
        const told = rig.accessible(header)
        compare(told.role, Accessible.Button)
        compare(told.name, "scanner · Backoff")
        verify(told.description.includes("Unhealthy · unplugged"), told.description)
        verify(told.actions.includes("Press"))

        rig.pressAccessibly(header)
        verify(row(0).expanded)
        const restart = find(row(0), "restart")
        compare(rig.accessible(restart).name, "Restart scanner")
        rig.pressAccessibly(restart)
        rig.advance(0)
        compare(rig.startCount("scanner"), 2)
    }

    function test_openingScrollsTheRowIntoView() {
        rig.attachMany(20)
        show(rig.supervisor)
        toggle(6)
        tryVerify(() => test.row(6).height > 100 && test.isInView(test.row(6)))
    }

    function test_thousandRows() {
        rig.attachMany(1000)
        show(rig.supervisor)
        expect(banner, "1000 healthy")
        rig.fail("child 1", ["gone"])
        toggle(1)
        toggle(0)
        const countdown = findChild(row(1), "countdown")
        verify(countdown.running)

        for (let index = 20; index < 990; index += 89) {
            list.positionViewAtIndex(index, ListView.Beginning)
            layOut()
            verify(!countdown.running)
            for (let offset = 0; offset < 6; ++offset) {
                verify(shows(row(index + offset), "child " + (index + offset)))
                verify(!row(index + offset).expanded)
            }
            verify(list.contentItem.children.length < 60)
        }
        keySequence("End")
        compare(list.currentIndex, 999)
        verify(isInView(row(999)))
        keySequence("Home")
        compare([0, 1, 2].map(index => test.row(index).expanded), [true, true, false])
    }

    function test_openStateFollowsTheServiceAndNotTheRow() {
        rig.attachMany(3)
        show(rig.supervisor)
        toggle(1)
        rig.detach("child 0")
        tryCompare(list, "count", 2)
        compare([row(0).expanded, row(1).expanded], [true, false])

        rig.detach("child 1")
        tryCompare(list, "count", 1)
        rig.attach("child 1")
        tryCompare(list, "count", 2)
        compare([row(0).expanded, row(1).expanded], [false, false])
        keySequence("Down")
        verify(row(list.currentIndex).activeFocus)
    }
}
