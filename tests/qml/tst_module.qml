pragma ComponentBehavior: Bound
import QtQuick
import Steward
import StewardTests

DashboardCase {
    id: test
    name: "Module"

    property bool inService: rig?.controller.state === Controller.Running && rig.controller.ready
    property bool supervising: rig?.supervisor.state === Supervisor.Running
    property serviceEvent lastEvent
    property outcome lastOutcome

    function test_enumsMatchCpp_data() {
        return [{ tag: "Health", type: Health },
                { tag: "ServiceState", type: ServiceState },
                { tag: "Importance", type: Importance },
                { tag: "Controller::State", type: Controller },
                { tag: "Supervisor::State", type: Supervisor },
                { tag: "ServiceGroup::State", type: ServiceGroup },
                { tag: "Error::Kind", type: ErrorKind },
                { tag: "Outcome::Cause", type: Outcome },
                { tag: "ServiceEvent::Kind", type: ServiceEvent }]
    }

    function test_enumsMatchCpp(data: var) {
        const expected = rig.enumerators(data.tag)
        verify(Object.keys(expected).length >= 3)
        for (const key of Object.keys(expected))
            compare(data.type[key], expected[key], key)
    }

    function test_javaScriptKeepsItsError() {
        compare(new Error("mine").message, "mine")
    }

    function test_valuesAndProperties() {
        rig.add("journal", { importance: Importance.Critical, maxRestarts: 1 })
        rig.addCheck("disk", Health.Degraded, "nearly full")
        rig.controller.serviceFailed.connect(event => test.lastEvent = event)
        rig.controller.stopped.connect(outcome => test.lastOutcome = outcome)
        verify(!inService)
        show(rig.controller)
        verify(inService)
        verify(rig.controller.health === Health.Degraded)
        compare(rig.controller.checks[0].message, "nearly full")
        compare(rig.controller.status.entries.length, 2)

        rig.fail("journal", ["disk is full"])
        verify(!inService)
        verify(lastEvent.kind === ServiceEvent.Retrying)
        verify(lastEvent.error.kind === ErrorKind.Failure)
        compare(lastEvent.retryIn, 600000)

        rig.failStarts("journal")
        rig.advance(600000)
        tryVerify(() => test.lastOutcome.cause === Outcome.GaveUp)
        verify(lastOutcome.error.kind === ErrorKind.RestartsExhausted)
    }

    function test_supervisorHasAState() {
        let outcomes = 0
        rig.supervisor.stopped.connect(outcome => outcomes += outcome.isComplete ? 1 : 0)
        verify(rig.supervisor.state === Supervisor.NeverStarted && !supervising)
        show(rig.supervisor)
        verify(supervising)
        rig.stop()
        tryVerify(() => outcomes === 1)
        verify(rig.supervisor.state === Supervisor.Stopped && !supervising)
    }

    function test_partsWorkAlone() {
        rig.add("scanner")
        show(rig.controller)
        dashboard.visible = false
        const parts = createTemporaryObject(partsComponent, window.contentItem,
                                            { controller: rig.controller })
        rig.fail("scanner", ["unplugged"])
        for (const text of ["Needs attention", "Unhealthy · unplugged", "Retry in", "Degraded"])
            expect(parts, text)

        grabImage(parts)
        mouseClick(find(parts, "header"))
        grabImage(parts)
        mouseClick(find(parts, "restart"))
        expect(parts, "Everything is working")
    }

    function test_manualLoadsAndLints() {
        rig.add("scanner")
        show(rig.controller)
        const examples = rig.manualExamples()
        verify(examples.length > 0)
        for (const code of examples) {
            compare(rig.lint(code), "")
            // An example declares the property through which it is given its controller.
            const given = code.replace(/required (property Controller \w+)/,
                                       "$1: test.rig.controller")
            verify(createTemporaryQmlObject(given, window.contentItem))
        }
    }

    function test_qmllintKnowsTheTypes() {
        const code = body => "import QtQuick\nimport Steward\nItem {\n"
                + "required property Controller c\n" + body + "\n}\n"
        compare(rig.lint(code(`
            property Supervisor s
            property ServiceModel m: ServiceModel {}
            property serviceInfo i
            property outcome o
            property bool b: c.health === Health.Ok && c.status.healthy && m.count > 0
                             && i.state === ServiceState.Backoff && o.cause === Outcome.GaveUp
                             && i.error.kind === ErrorKind.Timeout
            property bool r: c.state === Controller.Running && s.state === Supervisor.Running
            property int e: Importance.Critical + ServiceEvent.Retrying + Controller.Running`)), "")
        verify(rig.lint(code("property bool b: c.redy")).includes("redy"))
        verify(rig.lint(code("property int h: Health.Backoff")).includes("Backoff"))
    }

    Component {
        id: partsComponent

        Column {
            id: column

            property alias controller: alone.controller

            HealthBanner {
                id: alone
            }
            StatusBadge {
                health: Health.Degraded
            }
            Repeater {
                model: ServiceModel {
                    id: serviceModel
                    source: column.controller
                }
                delegate: ServiceRow {
                    services: serviceModel
                }
            }
        }
    }
}
