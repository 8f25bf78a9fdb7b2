import QtQuick
import Steward
import StewardTests

// From an outage on a timeline to its cause.
HistoryCase {
    id: test
    name: "Outages"

    readonly property var waiting: ({ state: ServiceState.Waiting, health: Health.Degraded,
                                      message: "waiting for 'scanner'; 'scanner' has failed" })
    readonly property string hang: "timed out: no answer within 5000 ms; its thread has been "
                                   + "executing a call to 'scanner' (main.cpp:12) for 5 s"
    readonly property var stack: [
        "syscall at ../sysdeps/unix/sysv/linux/x86_64/syscall.S:38",
        "QBasicMutex::lockInternal() at /lib/x86_64-linux-gnu/libQt6Core.so.6+0x2a1f4",
        "QMutexLocker<QMutex>::QMutexLocker(QMutex*) at /opt/Qt/include/QtCore/qmutex.h:205",
        "Scanner::read(std::vector<int, std::allocator<int> >&) at /src/kiosk/scanner.cpp:41",
        "void std::__invoke_impl<void, Scanner&>(std::__invoke_other, Scanner&) at /opt/kiosk+0x1f",
        "operator() at /usr/include/c++/12/bits/std_function.h:591",
        "Steward::Private::WorkQueue::run() at /src/steward/workqueue.cpp:88",
        "/lib/x86_64-linux-gnu/libQt6Core.so.6+0x1b2c4",
        "start_thread at ./nptl/pthread_create.c:442"]

    function noteFailure(hoursAgo: real, service: string, message: string) {
        logbook.add(hoursAgo, "ServiceFailed", Object.assign({ service, message }, backoff))
    }

    // The rows are Application, checkout, printer and scanner.
    function stage() {
        begin(23)
        for (const name of ["checkout", "printer", "scanner"])
            change(23, name, running)
        noteFailure(20, "scanner", "unplugged")
        change(20, "scanner", backoff)
        change(19, "scanner", running)
        change(14, "printer", { state: ServiceState.Running, health: Health.Unhealthy,
                                message: "out of paper" })
        change(13, "printer", running)
        logbook.add(8, "ServiceFailed", { service: "scanner", state: ServiceState.Running,
                                          message: hang, causes: [hang], stack })
        change(8, "scanner", { state: ServiceState.Running, health: Health.Unhealthy,
                               message: hang })
        change(8, "checkout", { state: ServiceState.Stopping, health: Health.Degraded,
                                message: "stopping" })
        noteFailure(7.5, "printer", "jammed")
        change(7, "checkout", waiting)
        logbook.add(6, "Requested", { service: "scanner", message: "restart" })
        change(6, "scanner", running)
        change(6, "checkout", running)
    }

    function tapAt(index: int, hoursAgo: real) {
        const bar = find(rowOf("timelines", index), "bar")
        const share = 1 - hoursAgo / 24
        const x = bar.width * (bar.mirrored ? 1 - share : share)
        touchEvent(bar).press(0, bar, x, 10).commit().release(0, bar, x, 10).commit()
        layOut()
    }

    function listed(): var {
        return [...Array(find(dashboard, "failures").count).keys()]
                .map(index => rowOf("failures", index).values.message)
    }

    function hasAt(index: int, hoursAgo: real, color: color): bool {
        const bar = find(rowOf("timelines", index), "bar")
        const at = bar.mapToItem(dashboard, bar.width * (1 - hoursAgo / 24), bar.height - 10)
        const image = grabImage(dashboard)
        return [0, 1].some(step => Qt.colorEqual(image.pixel(at.x + step, at.y), color))
    }

    function test_theApplicationShowsItsServicesTrouble() {
        stage()
        change(4, "printer", off)
        change(3, "printer", { state: ServiceState.Off }) // as an Optional one is recorded
        change(2, "scanner/lamp", backoff)
        open()
        for (const hoursAgo of [19.5, 13.5, 7])
            verify(isDrawn(0, hoursAgo, "down"), hoursAgo)
        verify(isDrawn(0, 3.5, "degraded"))
        for (const hoursAgo of [21, 10, 2.5, 1])
            verify(isDrawn(0, hoursAgo, "healthy"), hoursAgo)
    }

    function test_waitingIsNotOff() {
        stage()
        change(4, "checkout", off)
        change(3, "checkout", Object.assign({ count: 9, until: 2 }, waiting))
        change(2, "checkout", running)
        open()
        const amber = find(rowOf("timelines", 1), "bar").degraded
        verify(hasAt(1, 7.5, amber) && hasAt(1, 6.5, amber) && hasAt(1, 2.5, amber))
        verify(!hasAt(1, 3.5, amber))
        expectSummary(1, "86.36% available")
    }

    function test_tapping_data() {
        return [{ tag: "an outage", row: 3, hoursAgo: 19.5, listed: ["unplugged"] },
                { tag: "beside it", row: 3, hoursAgo: 20.4, listed: ["unplugged"] },
                { tag: "mirrored", row: 3, hoursAgo: 19.5, listed: ["unplugged"], mirrored: true },
                { tag: "no outage", row: 3, hoursAgo: 13, listed: ["restart", hang, "unplugged"] },
                { tag: "no failure", row: 2, hoursAgo: 13.5, listed: ["out of paper"] },
                { tag: "a wait", row: 1, hoursAgo: 6.5, listed: [waiting.message, "stopping"] },
                { tag: "all", row: 0, hoursAgo: 7, listed: ["restart", "jammed", hang] }]
    }

    function test_tapping(data: var) {
        useScreen(screens()[1])
        dashboard.LayoutMirroring.enabled = data.mirrored ?? false
        dashboard.LayoutMirroring.childrenInherit = true
        stage()
        open()
        tapAt(data.row, data.hoursAgo)
        compare(listed(), data.listed)
        compare(rowOf("failures", 0).expanded, data.listed.length === 1)
        tap(find(dashboard, "showAll"))
        compare(find(dashboard, "failures").count, 4)
    }

    function test_anOutageThatGoesOnTakesNewFailures() {
        stage()
        noteFailure(1, "scanner", "first")
        change(1, "scanner", backoff)
        open()
        tapAt(3, 0.5)
        verify(shows(dashboard, "scanner · since "))
        noteFailure(-0.1, "printer", "another's")
        noteFailure(-0.1, "scanner", "second")
        tryVerify(() => listed().join() === "second,first", 30000)
    }

    function test_aKeyChoosesATimeline() {
        useScreen(screens()[1])
        stage()
        open()
        find(dashboard, "timelines").forceActiveFocus()
        for (const key of ["Down", "Down", "Return"])
            keySequence(key)
        compare(listed(), ["jammed"])
        keySequence("Return")
        compare(find(dashboard, "failures").count, 4)
    }

    function test_hour() {
        stage()
        change(0.5, "scanner", backoff)
        logbook.add(0.25, "Stopped")
        open()
        press("Hour")
        expect(dashboard, "No failures were recorded")
        // The scale is that of a day, so these are 45 and 22 minutes ago.
        verify(isDrawn(3, 18, "healthy") && isDrawn(3, 9, "down"))
    }

    function test_frames_data() {
        const own = (tag, frame, shown) => ({ tag, frame, shown: shown ?? frame })
        const other = (tag, frame) => ({ tag, frame })
        return [own("returns an Error", "Steward::Error load<int>(int) at /src/a.cpp:1",
                    "Steward::Error load<…>(int) at /src/a.cpp:1"),
                own("begins with Q", "QRReader::read() at /src/a.cpp:1"),
                own("an operator", "operator<<(QDebug, Price) at /src/a.cpp:1"),
                own("a lambda", "main::{lambda(Steward::Context)#1}::operator()() at /src/a.cpp:1"),
                own("stripped", "/usr/lib/kiosk/libcard.so+0x1c2f4"),
                other("libc", "/lib/x86_64-linux-gnu/libc.so.6+0x891f5"),
                other("Steward's", "Steward::(anonymous namespace)::f() at /src/b.cpp:1"),
                other("Steward's header", "operator() at /opt/include/Steward/handle.h:1"),
                other("Qt's", "QtPrivate::QFunctorSlotObject<A, 0>::impl(int) at /opt/kiosk+0x1"),
                other("decltype", "decltype (f()) std::invoke<A>(A&&) at /opt/kiosk+0x1")]
    }

    function test_frames(data: var) {
        begin(2)
        logbook.add(1, "ServiceFailed", { service: "a", stack: [stack[0], data.frame, "main"] })
        open()
        compare(rowOf("failures", 0).values.sections.slice(-1)[0].text,
                data.shown ? data.shown + "\nmain" : "main")
    }

    function test_aHang_data() {
        return screens()
    }

    function test_aHang(data: var) {
        useScreen(data)
        stage()
        logbook.add(1, "Stopped", { health: Health.Unhealthy, message: "liveness was failing" })
        open()
        expectSummary(0, "1 start · 1 failed end")
        rig.saveScreenshot(dashboard, "outages-" + data.tag)
        find(dashboard, "timelines").positionViewAtEnd()
        expectSummary(3, "1 failure · 1 hang · 86.36% available")
        tapAt(3, 7)
        compare([0, 1].map(index => rowOf("failures", index).values.title),
                ["scanner · Operator's request", "scanner · Hang"])

        mouseClick(find(rowOf("failures", 1), "header"))
        layOut()
        const texts = () => labels(rowOf("failures", 1)).map(label => label.text)
        verify(texts().includes("Scanner::read(std::vector<…>&) at /src/kiosk/scanner.cpp:41"))
        verify(!shows(dashboard, "lockInternal") && !shows(dashboard, "Causes"))
        wait(0)
        rig.saveScreenshot(dashboard, `outages-${data.tag}-hang`)
        rig.pressAccessibly(find(rowOf("failures", 1), "unfold"))
        verify(texts().includes(stack.join("\n")))

        tap(find(dashboard, "showAll"))
        compare(rowOf("failures", 0).values.title, "The application ended with a failure")
        compare(rowOf("failures", 0).values.message, "liveness was failing")
        rig.saveScreenshot(dashboard, `outages-${data.tag}-all`)
    }
}
