// The stacks of threads that hang. The core's own tests decide what a hang is.

#include "api/inspection.h"
#include "services.h"
#include "testing.h"
#include "threadsanitizer.h"

#include <Steward/NewsFeed>
#include <Steward/Stacks>
#include <Steward/detail/signalrelay.h>

#include <QScopeGuard>

#include <cerrno>
#include <csignal>
#include <future>

using namespace Testing;

namespace {

// Where a service's thread is held. Plain numbers, so that even an unoptimised loop calls nothing.
struct Trap
{
    int arrivals = 0;
    int isOpen = 0;

    bool isReached() const { return __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) > 0; }
    void open() { __atomic_store_n(&isOpen, 1, __ATOMIC_SEQ_CST); }
};

constexpr int LineOfSleep = __LINE__ + 5;
[[gnu::noinline]] void sleepIn(Trap &trap)
{
    __atomic_add_fetch(&trap.arrivals, 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&trap.isOpen, __ATOMIC_SEQ_CST))
        std::this_thread::sleep_for(1ms);
}

[[gnu::noinline]] void spinIn(Trap &trap)
{
    __atomic_add_fetch(&trap.arrivals, 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&trap.isOpen, __ATOMIC_SEQ_CST)) { }
}

#ifdef __arm__
// Like spinIn(), but as if it had not yet set the frame pointer that its table names.
extern "C" void spinBeforeFrame(int *arrivals, const int *isOpen);
asm(R"(
    .pushsection .text
    .thumb_func
spinBeforeFrame:
    .fnstart
    .save {r7, lr}
    .setfp r7, sp
    push {r7, lr}
    movs r7, #0
    movs r2, #1
    str r2, [r0]
1:  ldr r2, [r1]
    cmp r2, #0
    beq 1b
    pop {r7, pc}
    .fnend
    .popsection
)");
#endif

Service startsWith(const QString &name, const std::function<void()> &work)
{
    return {.name = name, .start = [work](const Context &) { return work(), Error(); }};
}

std::function<QStringList()> tracerOf(const Controller &controller, const QString &service)
{
    const auto threads = Detail::inspectThreads(*Detail::GroupRef::of(&controller));
    const auto thread = std::ranges::find(threads, service, &Detail::ThreadReport::service);
    return thread == threads.end() ? nullptr : thread->stack;
}

// A busy machine may not schedule the thread within the tracer's patience. On ARM, the stack of one
// that is caught running, or in the C library, may end there.
QStringList stackFrom(const std::function<QStringList()> &tracer)
{
    const QRegularExpression landmark("sleepIn|spinIn|QTest::qExec");
    QStringList stack;
    blockUntil([&] { return !(stack = tracer()).filter(landmark).isEmpty(); });
    return stack;
}

bool mentions(const QStringList &stack, const QString &text)
{
    return !stack.filter(text).isEmpty();
}

void maskRealTimeSignals(int how)
{
    sigset_t all;
    sigemptyset(&all);
    for (int number = SIGRTMIN; number <= SIGRTMAX; ++number)
        sigaddset(&all, number);
    pthread_sigmask(how, &all, nullptr);
}

// Under qemu the highest signals cannot be sent. They stay ignored, so that nothing takes them.
const int LastSignal = [] {
    int number = SIGRTMAX;
    while (std::signal(number, SIG_IGN) != SIG_ERR && std::raise(number) != 0)
        --number;
    return number;
}();

QList<int> handledSignals()
{
    QList<int> numbers;
    for (int number = SIGRTMIN; number <= LastSignal; ++number) {
        struct sigaction action = {};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL)
            numbers.append(number);
    }
    return numbers;
}

void setRealTimeSignals(void (*handler)(int))
{
    for (int number = SIGRTMIN; number <= LastSignal; ++number)
        std::signal(number, handler);
}

} // namespace

class tst_TraceHangs : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        setRealTimeSignals(SIG_IGN); // which discards any that is still on its way
        setRealTimeSignals(SIG_DFL);
        m_trap = {};
        m_controller.emplace();
    }

    void cleanup()
    {
        m_trap.open();
        m_controller.reset();
        Warnings::verify();
    }

    void aHangComesWithItsStack()
    {
        Warnings::expectAbout("is hung in");
        NewsFeed feed(*m_controller);
        VERIFY_OK(traceHangs(*m_controller));
        const Shared<QObject *> scope;
        const auto start = [scope](const Context &context) {
            scope.set(context.scope());
            return Error();
        };
        VERIFY_OK(bringUp(*m_controller, {{.name = "scale",
                                           .start = start,
                                           .status = returns(CheckResult()),
                                           .probeInterval = Never,
                                           .probeTimeout = 200ms}}));
        QVERIFY(refresh(*m_controller));
        post(scope.get(), [trap = Detail::Captured(&m_trap)] { sleepIn(*trap.copy()); });
        BLOCK_UNTIL(m_trap.isReached());

        // On a busy machine, the first poll may have been taken for a hang too.
        News::Hang found;
        BLOCK_UNTIL([&] {
            m_controller->refreshHealth();
            for (const News &news : feed.take()) {
                if (const auto *hang = std::get_if<News::Hang>(&news.what))
                    found = *hang;
            }
            return mentions(found.stack, "sleepIn");
        }());
        QCOMPARE(found.service, "scale");
    }

    void aFrameHasItsLine()
    {
        VERIFY_OK(hold([this] { sleepIn(m_trap); }));
        const auto tracer = tracerOf(*m_controller, "held");
        const QString line = QString("tst_tracehangs.cpp:%1").arg(LineOfSleep);
        BLOCK_UNTIL(mentions(tracer().filter("sleepIn("), line));
    }

    void theHandlersFramesAreLeftOut()
    {
        if (UnderThreadSanitizer)
            QSKIP("The sanitizer delivers the signal from inside its own functions");
        VERIFY_OK(hold([this] { spinIn(m_trap); }));
        const QStringList stack = stackFrom(tracerOf(*m_controller, "held"));
        QVERIFY2(stack.value(0).contains("spinIn("), qPrintable(stack.join('\n')));
    }

    void errnoIsKept()
    {
        const Shared<int> after;
        VERIFY_OK(hold([this, after] {
            errno = EDOM;
            spinIn(m_trap);
            after.set(errno);
        }));
        QVERIFY(mentions(stackFrom(tracerOf(*m_controller, "held")), "spinIn"));
        m_trap.open();
        WAIT_COMPARE(after.get(), EDOM);
    }

    void manyMayAskAtOnce()
    {
        VERIFY_OK(hold([this] { sleepIn(m_trap); }));
        const std::array tracers{tracerOf(*m_controller, "held"), tracerOf(*m_controller, {})};
        std::vector<std::future<QStringList>> stacks(24);
        for (std::size_t index = 0; index < stacks.size(); ++index)
            stacks[index] = std::async(std::launch::async, stackFrom, tracers[index % 2]);
        for (const std::future<QStringList> &stack : stacks)
            BLOCK_UNTIL(stack.wait_for(0s) == std::future_status::ready);
        for (std::size_t index = 0; index < stacks.size(); ++index) {
            const QStringList stack = stacks[index].get();
            QCOMPARE(mentions(stack, "sleepIn"), index % 2 == 0);
            QCOMPARE(mentions(stack, "QTest::qExec"), index % 2 == 1);
        }
    }

    void aThreadMayBeAskedWhereItsUnwindTableIsWrong()
    {
#ifdef __arm__
        VERIFY_OK(hold([this] { spinBeforeFrame(&m_trap.arrivals, &m_trap.isOpen); }));
        const auto tracer = tracerOf(*m_controller, "held");
        BLOCK_UNTIL(tracer().size() == 1);
#else
        QSKIP("Other processors' tables describe every instruction");
#endif
    }

    void aThreadThatHasEndedGivesNothing()
    {
        VERIFY_OK(hold([this] { sleepIn(m_trap); }));
        const auto tracer = tracerOf(*m_controller, "held");
        m_trap.open();
        m_controller.reset();
        BLOCK_UNTIL(tracer().isEmpty());
    }

    void aBlockedSignalGivesNothingAndIsHarmlessLater()
    {
        Trap first;
        const auto release = qScopeGuard([&] {
            first.open();
            m_trap.open();
            m_controller.reset();
        });
        VERIFY_OK(traceHangs(*m_controller));
        VERIFY_OK(launch(*m_controller, {startsWith("held", [&] {
            maskRealTimeSignals(SIG_BLOCK);
            sleepIn(first);
            maskRealTimeSignals(SIG_UNBLOCK);
            spinIn(m_trap);
        })}));
        BLOCK_UNTIL(first.isReached());
        const auto tracer = tracerOf(*m_controller, "held");
        QCOMPARE(tracer(), QStringList());
        first.open();
        BLOCK_UNTIL(m_trap.isReached());
        QVERIFY(mentions(stackFrom(tracer), "spinIn"));
    }

    void allControllersShareOneSignalThatWasFree()
    {
        std::signal(LastSignal, SIG_IGN);
        Controller other;
        VERIFY_OK(traceHangs(*m_controller));
        VERIFY_OK(traceHangs(*m_controller));
        VERIFY_OK(traceHangs(other));
        QCOMPARE(handledSignals().size(), 2);
        QVERIFY(std::signal(LastSignal, SIG_DFL) == SIG_IGN);
        QVERIFY(tracerOf(other, {}));
    }

    void withNoFreeSignalItIsRefused()
    {
        setRealTimeSignals(SIG_IGN);
        const Error refusal = traceHangs(*m_controller);
        QCOMPARE(refusal.kind(), Error::Kind::Unavailable);
        QVERIFY(refusal.message().contains("leave one free"));
        QVERIFY(!tracerOf(*m_controller, {}));

        setRealTimeSignals(SIG_DFL);
        maskRealTimeSignals(SIG_BLOCK);
        const Error whileBlocked = traceHangs(*m_controller);
        maskRealTimeSignals(SIG_UNBLOCK);
        QCOMPARE(whileBlocked, refusal);
    }

    void aSignalThatHasLostItsHandlerIsNotSent()
    {
        VERIFY_OK(hold([this] { sleepIn(m_trap); }));
        const auto tracer = tracerOf(*m_controller, "held");
        setRealTimeSignals(SIG_DFL);
        QCOMPARE(tracer(), QStringList());
        VERIFY_OK(traceHangs(*m_controller));
        QVERIFY(mentions(stackFrom(tracer), "sleepIn"));
    }

private:
    // Starts the service "held", and waits until its work has reached the trap.
    Error hold(const std::function<void()> &work)
    {
        if (Error refusal = traceHangs(*m_controller))
            return refusal;
        if (Error refusal = launch(*m_controller, {startsWith("held", work)}))
            return refusal;
        return blockUntil([this] { return m_trap.isReached(); }) ? Error() : Error("not reached");
    }

    Trap m_trap;
    std::optional<Controller> m_controller;
};

QTEST_GUILESS_MAIN(tst_TraceHangs)
#include "tst_tracehangs.moc"
