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
    // Otherwise the list would scroll, and signposts would cover it, at times of their own.
    property bool findsFaults: false

    when: windowShown

    function init() {
        failOnWarning(/.?/)
        rig = rigComponent.createObject(test) as Rig
        window = windowComponent.createObject(test) as Window
        dashboard = find(window.contentItem, "dashboard") as HealthDashboard
        banner = find(dashboard, "banner") as HealthBanner
        list = find(dashboard, "list") as ListView
        if (!findsFaults)
            find(dashboard, "finder").visible = false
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

    function tap(item: var) {
        verify(item.width >= 44 && item.height >= 44)
        touchEvent(item).press(0, item).commit().release(0, item).commit()
        layOut()
    }

    function isInView(item: var): bool {
        // Qt 6.4's qmllint can crash on a call of the form a?.b().
        if (!item)
            return false
        const top = item.mapToItem(list, 0, 0).y
        return top > -1 && top + item.height < list.height + 1
    }

    function hasGreen(item: var): bool {
        return all(item).some(part => part.color
                              && part.color.g > Math.max(part.color.r, part.color.b) + 0.1)
    }

    // The row is open.
    function switchOff(index: int) {
        mouseClick(find(row(index), "switch"))
        layOut()
        mouseClick(find(row(index), "confirm"))
        layOut()
    }

    function screens(): var {
        const light = { page: "#eef1f5", ink: "#17212e" }
        const dark = { page: "#1d2026", ink: "#eceff3" }
        return [{ tag: "small-light", width: 480, height: 320, colors: light },
                { tag: "kiosk-light", width: 800, height: 480, colors: light },
                { tag: "kiosk-dark", width: 800, height: 480, colors: dark },
                { tag: "desktop-light", width: 1280, height: 800, colors: light },
                { tag: "desktop-dark", width: 1280, height: 800, colors: dark }]
    }

    function useScreen(screen: var) {
        window.width = screen.width
        window.height = screen.height
        window.palette.window = screen.colors.page
        window.palette.windowText = screen.colors.ink
        tryVerify(() => test.dashboard.width === screen.width
                        && test.dashboard.height === screen.height)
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
