#include "api/waiting.h"

#include "api/delivering.h"
#include "runtime/run/callbackscope.h"
#include "runtime/threads/realtime.h"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>
#include <QTimer>

namespace Steward::Private {

namespace {

// How long helpers get to end when the budget is already spent.
constexpr Duration GraceForHelpers{100};
constexpr Duration ServingInterval{1};
constexpr Duration NudgeInterval{10};

// While this exists, the job is run when the engine reaches Stopped. It may still be running
// afterwards, so it has to own what it uses.
class WhenStopped
{
public:
    WhenStopped(Engine &engine, Closure job)
        : m_engine(engine),
          m_place(engine.whenStopped(std::move(job)))
    {
    }

    ~WhenStopped()
    {
        if (m_place)
            m_engine.forget(*m_place);
    }

    Q_DISABLE_COPY_MOVE(WhenStopped)

private:
    Engine &m_engine;
    const std::optional<Engine::StoppedJob> m_place;
};

bool blockUntilStopped(Engine &engine, Instant deadline)
{
    const auto stopped = std::make_shared<std::condition_variable>();
    const WhenStopped waker(engine, [stopped] { stopped->notify_all(); });
    Engine::Access machine = engine.lock();
    return machine.waitUntil(*stopped, deadline,
                             [&] { return machine->state() == GroupState::Stopped; });
}

// A QEventLoop would return at once on a thread that is quitting.
bool processEventsUntilStopped(Engine &engine, Instant deadline)
{
    const auto hasStopped = [&] { return engine.state() == GroupState::Stopped; };
    // The timer repeats, because a nested event loop may swallow a single wake-up.
    QTimer timer;
    timer.setTimerType(Qt::PreciseTimer);
    timer.callOnTimeout(&timer, [&] {
        timer.start(hasStopped() || realNow() >= deadline ? NudgeInterval
                                                          : intervalUntil(deadline));
    });
    if (deadline != Never)
        timer.start(intervalUntil(deadline));

    const auto mailbox = std::make_shared<Mailbox>();
    const std::unique_ptr<QObject> receiver = mailbox->open();
    const WhenStopped waker(
        engine, [mailbox, &timer] { mailbox->post([&timer] { timer.start(NudgeInterval); }); });
    // Even with no time to wait, what is already queued is served.
    for (bool first = true; !hasStopped() && (first || realNow() < deadline); first = false)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents
                                        | QEventLoop::ExcludeUserInputEvents);
    return hasStopped();
}

void forEachNested(Engine &engine, const std::function<void(Engine &)> &visit)
{
    visit(engine);
    for (const std::shared_ptr<Nesting> &child : engine.nesting().children())
        forEachNested(Engine::of(child->host()), visit);
}

} // namespace

bool waitForStopped(Engine &engine, QDeadlineTimer deadline)
{
    const std::shared_ptr<Engine> keep = engine.shared(); // a slot may delete the owner
    if (engine.state() == GroupState::NeverStarted || CallbackScope::isInside(engine))
        return false;

    const bool hasEvents = QCoreApplication::instance() && QAbstractEventDispatcher::instance();
    const Instant until = toInstant(deadline);
    if (!(hasEvents ? processEventsUntilStopped(engine, until) : blockUntilStopped(engine, until)))
        return false;

    awaitHelper([&] { return !engine.isFinishingDone(); });
    forEachNested(engine, [hasEvents](Engine &each) {
        each.giveObjectsBack();
        each.log().flush(realNow() + HelperPatience);
        if (hasEvents)
            awaitHelper([&] { return !each.hasAnswersUnderWay(); });
    });
    // The results and signals that services queued to this thread in their last moments.
    if (hasEvents) {
        QCoreApplication::sendPostedEvents();
        deliverBacklog(engine, realNow(), Never);
    }
    engine.signalQueue().deliverAll();
    return true;
}

void serveUntilStopped(Engine &engine, const Closure &meanwhile)
{
    while (engine.state() == GroupState::Stopping) {
        engine.serveCurrentThread();
        meanwhile();
        blockUntilStopped(engine, realNow() + ServingInterval);
    }
}

void awaitHelpers(Engine &engine)
{
    const Instant deadline =
        std::max(engine.read(&Machine::abandonAt), realNow() + GraceForHelpers);
    forEachNested(engine, [deadline](Engine &each) { each.helpers().join(deadline); });
}

void disown(Engine &engine)
{
    const bool mayWait = !CallbackScope::isInside(engine);
    const auto releaseOnHelper = [weak = std::weak_ptr(engine.shared())] {
        const std::shared_ptr<Engine> engine = weak.lock();
        engine->helpers().submit([engine] { engine->releaseUsersObjects(); },
                                 HelperPool::Kind::UsersCode);
    };
    if (!mayWait && engine.state() == GroupState::Stopping && engine.whenStopped(releaseOnHelper))
        return;

    serveUntilStopped(engine, [] {});
    if (mayWait && engine.state() == GroupState::Stopped)
        awaitHelpers(engine);
    engine.releaseUsersObjects();
}

} // namespace Steward::Private
