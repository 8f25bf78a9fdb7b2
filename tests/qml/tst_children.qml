import QtQuick
import Steward
import StewardTests

// A supervisor's row opens into its children.
DashboardCase {
    id: test
    name: "Children"

    // A dot for each level.
    function outline(): string {
        const rows = []
        for (let i = 0; i < list.count; ++i)
            rows.push(".".repeat(row(i)?.model.depth ?? 0) + row(i)?.model.name)
        return rows.join(" ")
    }

    function expectRows(rows: string) {
        tryVerify(() => outline() === rows, 30000, rows)
    }

    function showDevices() {
        window.height = 900
        rig.nest("devices")
        rig.attachTo("devices", "printer")
        rig.nest("hub", "devices")
        rig.attachTo("hub", "scanner")
        rig.add("database")
        rig.addCheck("disk", Health.Ok, "")
        show(rig.controller)
        expectRows("devices database disk")
        toggle(0)
        expectRows("devices .printer .hub database disk")
        toggle(2)
        expectRows("devices .printer .hub ..scanner database disk")
    }

    function test_opensAndCloses() {
        showDevices()
        verify(find(row(3), "header").x > find(row(2), "header").x)
        verify(find(row(2), "header").x > find(row(0), "header").x)
        rig.fail("scanner", ["<b>unplugged</b>"])
        expect(row(3), "Unhealthy · <b>unplugged</b>")
        expect(row(0), "1 child is unwell")
        layOut()
        rig.saveScreenshot(dashboard, "children")
        toggle(0)
        expectRows("devices database disk")
        toggle(0)
        expectRows("devices .printer .hub database disk")
        verify(!row(2).expanded)
    }

    function test_childrenComeAndGo() {
        showDevices()
        rig.attachTo("devices", "scales")
        rig.attachTo("hub", "camera")
        expectRows("devices .printer .hub ..scanner ..camera .scales database disk")
        rig.detachFrom("devices", "printer")
        rig.detachFrom("hub", "scanner")
        expectRows("devices .hub ..camera .scales database disk")
        rig.detachFrom("devices", "hub")
        expectRows("devices .scales database disk")
        rig.destroyNested("devices")
        expectRows("devices database disk")
    }

    function test_opensInAnyOrder() {
        window.height = 900
        for (const name of ["a", "b", "c"]) {
            rig.nest(name)
            rig.attachTo(name, name + "1")
        }
        show(rig.controller)
        const rows = list.model
        rows.setExpanded(2, true)
        rows.setExpanded(0, true)
        rows.setExpanded(2, true)
        expectRows("a .a1 b .b1 c .c1")
        rows.setExpanded(2, false)
        rig.attachTo("b", "b2")
        rig.attachTo("a", "a2")
        expectRows("a .a1 .a2 b c .c1")
        rows.setExpanded(3, true)
        expectRows("a .a1 .a2 b .b1 .b2 c .c1")
    }

    // The rows of a supervisor and of its parent come from two groups.
    function test_aSlotMayRunAnEventLoop() {
        showDevices()
        const rows = list.model
        let changesMeanwhile = -1
        const dialog = () => {
            rows.rowsAboutToBeRemoved.disconnect(dialog)
            let changes = 0
            const count = () => ++changes
            rows.rowsAboutToBeRemoved.connect(count)
            rows.rowsAboutToBeInserted.connect(count)
            test.rig.detachFrom("devices", "printer")
            test.rig.attachTo("hub", "camera")
            rows.setExpanded(2, false)
            test.rig.advance(0) // delivers the signals
            changesMeanwhile = changes
        }
        rows.rowsAboutToBeRemoved.connect(dialog)
        rig.detachFrom("hub", "scanner")
        expectRows("devices .hub database disk")
        compare(changesMeanwhile, 0)
    }

    function test_restartsAChild() {
        showDevices()
        toggle(3)
        mouseClick(find(row(3), "restart"))
        tryVerify(() => test.rig.startCount("scanner") === 2)
        dashboard.allowRestart = false
        compare(find(row(3), "restart"), null)
    }

    function test_sourceGoesWhileOpen_data() {
        return [{ tag: "destroyed", go: () => test.rig.destroySources() },
                { tag: "replaced", go: () => test.dashboard.controller = test.rig.supervisor }]
    }

    function test_sourceGoesWhileOpen(data: var) {
        showDevices()
        data.go()
        tryCompare(list, "count", 0)
    }
}
