import QtQuick
import QtTest
import Steward
import StewardTests

// Gives each test a fresh Rig and a window with a dashboard, and fails it on any warning.
TestCase {
    id: test

    property Rig rig
    property Window window
    property HealthDashboard dashboard
    property HealthBanner banner
    property ListView list

    when: windowShown

    function init() {
        failOnWarning(/.?/)
        rig = rigComponent.createObject(test) as Rig
        window = windowComponent.createObject(test) as Window
        dashboard = find(window.contentItem, "dashboard") as HealthDashboard
        banner = find(dashboard, "banner") as HealthBanner
        list = find(dashboard, "list") as ListView
        window.requestActivate()
        tryVerify(() => test.window.active)
    }

    function cleanup() {
        window.destroy()
        rig.destroy()
        wait(0)
    }

    // Starts the rig and shows `source` once all is quiet.
    function show(source: var) {
        dashboard.controller = source
        rig.start()
        rig.advance(0)
        layOut()
    }

    function layOut() {
        grabImage(dashboard)
    }

    // The visible items under `item`, itself included.
    function all(item: var): var {
        return item.visible ? [item].concat(...Array.from(item.children).map(all)) : []
    }

    function find(item: var, objectName: string): var {
        return all(item).find(child => child.objectName === objectName) ?? null
    }

    function labels(item: var): var {
        return all(item).filter(child => child instanceof Text)
    }

    function shows(item: var, text: string): bool {
        return labels(item).some(label => label.text.includes(text))
    }

    function expect(item: var, text: string) {
        tryVerify(() => shows(item, text), 30000, "shows " + text)
    }

    function expectBanner(text: string, health: int) {
        tryCompare(banner, "text", text, 30000)
        compare(banner.health, health)
    }

    function row(index: int): var {
        list.forceLayout()
        return list.itemAtIndex(index)
    }

    function toggle(index: int) {
        mouseClick(find(row(index), "header"))
        layOut()
    }

    Component {
        id: rigComponent

        Rig {}
    }
    Component {
        id: windowComponent

        Window {
            width: 800
            height: 600
            visible: true
            transientParent: null

            HealthDashboard {
                objectName: "dashboard"
                anchors.fill: parent
            }
        }
    }
}
