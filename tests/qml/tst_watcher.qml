import QtQuick
import Steward
import StewardTests

// One service, and the controller, from an application's own QML.
DashboardCase {
    id: test
    name: "Watcher"

    readonly property var temperature: watcher.properties.temperature

    function test_bindsToAProperty() {
        rig.addThermometer("probe")
        show(rig.controller)
        tryCompare(test, "temperature", 21.5)
        verify(watcher.running)
        compare(watcher.stop(), "")
        tryVerify(() => watcher.info.state === ServiceState.Off)
        compare(temperature, undefined)
        compare(watcher.start(), "")
        tryCompare(test, "temperature", 21.5)
        rig.destroySources()
        compare(temperature, undefined)
    }

    function test_stopsTheController() {
        rig.add("database")
        show(rig.controller)
        rig.controller.stop()
        tryCompare(rig.controller, "state", Controller.Stopped)
    }

    function test_manualLoadsAndLints() {
        rig.addThermometer("thermometer")
        show(rig.controller)
        const examples = rig.manualExamples("views.md")
        compare(examples.length, 1)
        compare(rig.lint(examples[0]), "")
        const given = examples[0].replace(/required (property Controller \w+)/,
                                          "$1: test.rig.controller")
        expect(createTemporaryQmlObject(given, window.contentItem), "21.5")
    }

    ServiceWatcher {
        id: watcher
        source: test.rig?.controller ?? null
        name: "probe"
    }
}
