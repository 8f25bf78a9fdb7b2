import QtQuick
import Steward
import StewardTests

// Set STEWARD_SCREENSHOTS to a directory to see what these tests see.
DashboardCase {
    id: test
    name: "Appearance"

    readonly property string longError: ("the server answered 503 Service Unavailable: "
        + '{"error": "maintenance", "region": "north", "rejected": ['
        + [...Array(40).keys()].map(i => `"sale-${4100 + i}"`).join(", ")).slice(0, 500)

    function stage() {
        for (const name of ["database", "scanner", "uploader", "printer"])
            rig.add(name, { backoff: 30000, maxRestarts: -1 })
        rig.add("price-list-synchroniser-".repeat(5), { maxRestarts: 0 })
        rig.addCheck("disk space", Health.Ok, "41 GB free")
        show(rig.controller)
        for (let round = 0; round < 4; ++round) {
            rig.fail("scanner", ["the port was closed"])
            rig.advance(30000)
        }
        rig.setStatus("printer", Health.Degraded, "paper is low")
        rig.fail("uploader", ["cannot send 12 sales", longError, "connection reset by peer"])
    }

    function luminance(color: color): real {
        const linear = part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4
        return 0.2126 * linear(color.r) + 0.7152 * linear(color.g) + 0.0722 * linear(color.b)
    }

    function verifyLegible(item: var, background: color) {
        for (const label of labels(item)) {
            const pair = [luminance(label.color) + 0.05, luminance(background) + 0.05]
            verify(Math.max(...pair) / Math.min(...pair) >= 4.5, "contrast of " + label.text)
            const left = label.mapToItem(item, 0, 0).x
            verify(left >= 0 && left + label.width <= item.width, "place of " + label.text)
            verify(label.width > 0 && label.contentWidth <= label.width + 1, "fit of " + label.text)
        }
    }

    function test_fitsAndIsLegible_data() {
        const light = { page: "#eef1f5", ink: "#17212e" }
        const dark = { page: "#1d2026", ink: "#eceff3" }
        return [{ tag: "small-light", width: 480, height: 320, colors: light },
                { tag: "small-dark", width: 480, height: 320, colors: dark },
                { tag: "medium-light", width: 960, height: 720, colors: light },
                { tag: "large-light", width: 1920, height: 1080, colors: light },
                { tag: "large-dark", width: 1920, height: 1080, colors: dark }]
    }

    function test_fitsAndIsLegible(data: var) {
        window.width = data.width
        window.height = data.height
        window.palette.window = data.colors.page
        window.palette.windowText = data.colors.ink
        stage()
        layOut()
        compare(grabImage(dashboard).pixel(1, 1), Qt.color(data.colors.page))
        rig.saveScreenshot(dashboard, data.tag + "-closed")

        toggle(2)
        tryVerify(() => test.row(2).height > 200)
        tryVerify(() => test.row(2).y + Math.min(test.row(2).height, test.list.height)
                        <= test.list.contentY + test.list.height + 1)
        rig.saveScreenshot(dashboard, data.tag + "-open")
        verify(labels(row(2)).some(label => label.text === test.longError && !label.truncated))
        verifyLegible(banner, banner.color)
        for (let index = 0; index < list.count; ++index) {
            list.positionViewAtIndex(index, ListView.Beginning)
            verifyLegible(row(index), row(index).children[0].color)
        }
    }

    function test_dependenciesFitAndAreLegible_data() {
        const rows = test_fitsAndIsLegible_data()
        return rows.concat({ tag: "crowded", width: 800, height: 600, colors: rows[0].colors })
    }

    function test_dependenciesFitAndAreLegible(data: var) {
        window.width = data.width
        window.height = data.height
        window.palette.window = data.colors.page
        window.palette.windowText = data.colors.ink
        rig.add("database")
        rig.add("journal", { dependsOn: ["database"] })
        rig.add("importer")
        rig.add("backup")
        rig.add("scanner")
        rig.add("printer")
        rig.add("camera", { autoStart: false })
        show(rig.controller)
        rig.fail("database", ["the file is locked"])
        rig.setStatus("printer", Health.Degraded, "paper is low")
        rig.reportProgress("importer", "reading prices.csv", 0.4)
        rig.reportProgress("backup", "looking for changed files", -1)
        expect(row(3), "looking for")
        layOut()
        rig.saveScreenshot(dashboard, data.tag + "-dependencies")
        verifyLegible(banner, banner.color)
        verify(!labels(banner)[0].truncated && shows(banner, "1 waiting · 1 off"))
        for (const index of [1, 2, 3, 6]) {
            list.positionViewAtIndex(index, ListView.Beginning)
            toggle(index)
            verifyLegible(row(index), row(index).children[0].color)
            rig.saveScreenshot(dashboard, `${data.tag}-dependencies-${index}`)
            row(index).expanded = false
            layOut()
        }
    }

    // Its screenshot is docs/images/dashboard.png.
    function test_pictureInTheManual() {
        window.width = 1000
        window.height = 818
        window.palette.window = "#eef1f5"
        window.palette.windowText = "#17212e"
        for (const name of ["database", "scanner", "uploader", "printer"])
            rig.add(name, { backoff: 30000, maxRestarts: -1 })
        rig.add("reports", { dependsOn: ["database", "uploader"] })
        rig.add("camera", { autoStart: false, importance: Importance.Optional })
        rig.addCheck("disk space", Health.Ok, "41 GB free")
        show(rig.controller)
        for (let round = 0; round < 4; ++round) {
            rig.fail("scanner", ["the port was closed"])
            rig.advance(30000)
        }
        rig.setStatus("printer", Health.Degraded, "paper is low")
        rig.fail("uploader", ["cannot send 12 sales", "the back office did not answer",
                              "connection reset by peer"])
        rig.reportProgress("database", "compacting", 0.4)
        expect(row(0), "compacting")
        row(2).expanded = true
        expect(banner, "uploader, printer")
        expect(row(2), "Caused by")
        layOut()
        tryVerify(() => test.row(6).y + test.row(6).height <= test.list.height)
        rig.saveScreenshot(dashboard, "dashboard")
    }

    function test_followsTheApplicationPalette() {
        const [page, ink] = [String(window.palette.window), String(window.palette.windowText)]
        stage()
        rig.setApplicationColors("#101418", "#f0f0f0")
        wait(0)
        const shown = [grabImage(dashboard).pixel(1, 1), String(labels(row(0))[0].color)]
        rig.setApplicationColors(page, ink)
        compare(shown[0], Qt.color("#101418"))
        compare(shown[1], "#f0f0f0")
    }

    function test_mirrors() {
        dashboard.LayoutMirroring.enabled = true
        dashboard.LayoutMirroring.childrenInherit = true
        stage()
        toggle(2)
        rig.saveScreenshot(dashboard, "mirrored")
        const name = labels(row(2)).find(label => label.text === "uploader")
        const status = labels(row(2)).find(label => label.text === "Backoff")
        verify(name.x > status.x)
        compare(name.effectiveHorizontalAlignment, Text.AlignRight)
        verify(find(row(2), "switch").x < 1)
        verify(find(row(2), "restart").x > find(row(2), "switch").width)
        verifyLegible(row(2), row(2).children[0].color)
    }

    function test_longTextsAreCut() {
        const [name, message] = ["n".repeat(5000), "message ".repeat(700)]
        window.height = 6000
        rig.add(name)
        rig.addCheck("c".repeat(5000), Health.Unhealthy, message)
        show(rig.controller)
        rig.fail(name, [message, message])
        toggle(1)
        toggle(0)

        for (const item of [banner, row(0), row(1)]) {
            expect(item, "(the rest was cut)")
            for (const label of labels(item))
                verify(label.text.length <= 4096, label.text.slice(0, 40))
        }
        for (const item of [banner, find(row(0), "header"), find(row(0), "restart"),
                            find(row(1), "header")]) {
            const spoken = rig.accessible(item)
            verify(spoken.name.length <= 4096 && spoken.description.length <= 4096)
        }
        rig.pressAccessibly(find(row(0), "restart"))
        tryVerify(() => test.rig.startCount(name) === 2, 30000)
    }

    function test_markupStaysText() {
        const name = "<b>%1 %2 &x</b><img src='missing.png'>"
        const message = "<img src='missing.png'> %1 %2 %n <h1>big</h1>"
        rig.add(name)
        rig.addCheck("<i>check</i>", Health.Unhealthy, message)
        show(rig.controller)
        rig.fail(name, [message, message])
        rig.advance(600000)
        toggle(1)
        toggle(0)

        expect(row(0), name)
        expect(row(0), "Last failure: " + message + ": " + message)
        rig.reportProgress(name, message, 0.5)
        expect(row(0), "50% · " + message)
        compare(rig.accessible(find(row(0), "switch")).name, "Run " + name)
        expect(row(1), message)
        compare(rig.accessible(find(row(0), "restart")).name, "Restart " + name)
        for (const label of labels(dashboard))
            compare(label.textFormat, Text.PlainText)
    }
}
