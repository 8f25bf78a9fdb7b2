#include "chaos.h"

#include "futures.h"
#include "pause.h"
#include "threads.h"

#include <Steward/Adopt>
#include <Steward/EventLoopCheck>

#include <QScopeGuard>
#include <QThread>
#include <QTimer>

namespace Testing {

namespace {

bool isGuiThread()
{
    return QThread::currentThread() == qApp->thread();
}

QString nameAt(int index)
{
    return "service " + QString::number(index);
}

void ignore(const Error &) { }

} // namespace

class Chaos::Unruly final : public Worker // clazy:exclude=missing-qobject-macro
{
public:
    Unruly(std::shared_ptr<Chaos> chaos, int index) : m_chaos(std::move(chaos)), m_index(index) { }

    Error start(Context) override
    {
        // The meddlers mostly find a service down, so that their work is refused.
        for (int pieces = m_chaos->isCalm ? 0 : m_chaos->dice.below(4); pieces > 0; --pieces)
            m_chaos->giveToWorker(m_index);
        return m_chaos->misbehave();
    }
    Error stop(QDeadlineTimer) override
    {
        hasStopped = true;
        return m_chaos->misbehave();
    }
    CheckResult status() override { return m_chaos->misbehave(); }

    bool hasStopped = false;

private:
    const std::shared_ptr<Chaos> m_chaos;
    const int m_index;
};

// A plain QObject whose start, stop and calls are tasks. Each frame holds the Chaos, so one that
// leaks is noticed.
class Chaos::Dreamer final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit Dreamer(std::shared_ptr<Chaos> chaos) : m_chaos(std::move(chaos)) { }
    ~Dreamer() override { m_chaos->require(m_frames == 0, "no frame outlives its Worker"); }

    Task<Error> dream(int depth)
    {
        const std::shared_ptr<Chaos> chaos = m_chaos;
        const Context context = Context::current();
        ++m_frames;
        const auto leave = qScopeGuard([this] {
            m_chaos->require(thread() == QThread::currentThread(),
                             "a frame is destroyed on its thread");
            --m_frames;
        });
        for (int steps = chaos->dice.below(4); steps > 0; --steps) {
            if (depth > 0 && chaos->dice.oneIn(3)) {
                ignore(co_await dream(depth - 1));
            } else if (chaos->dice.oneIn(2)) {
                co_await context.delay(chaos->dice.below(2) * 1ms);
            } else {
                const Promise<void> promise;
                post(this, [chaos, promise] {
                    !chaos->isCalm && chaos->dice.oneIn(16) ? promise.cancel() : promise.fulfil();
                });
                co_await promise.future();
            }
            chaos->require(context.scope() != nullptr && !hasStopped,
                           "a task resumes only on its thread, before the end");
            if (const Error error = chaos->dice.oneIn(4) ? chaos->misbehave() : Error())
                co_return error;
        }
        co_return Error();
    }

    bool hasStopped = false;

private:
    const std::shared_ptr<Chaos> m_chaos;
    int m_frames = 0;
};

class Chaos::Looper final : public QThread // clazy:exclude=missing-qobject-macro
{
public:
    std::atomic<bool> endsUnasked = false;
    std::atomic<bool> isLooping = false;

private:
    void run() override
    {
        isLooping = true;
        while (!endsUnasked && !isInterruptionRequested())
            std::this_thread::sleep_for(200us);
        isLooping = false;
    }
};

struct Chaos::Resource
{
    std::atomic<int> leases = 0;
    std::atomic<bool> isReleased = false;
};

Chaos::Chaos(quint64 seed, QThread *sharedThread, QTimer &onGui, Log faults, Shared<Books> books)
    : dice(seed),
      m_sharedThread(sharedThread),
      m_onGui(onGui),
      m_faults(std::move(faults)),
      m_books(std::move(books))
{
}

void Chaos::require(bool condition, const char *promise) const
{
    if (!condition)
        m_faults.add(promise);
}

void Chaos::expectToFinish(const QFuture<void> &future) const
{
    m_books.update([&](Books &books) { books.futures.push_back(future); });
}

// What any callback does.
Error Chaos::misbehave()
{
    switch (isCalm ? -1 : dice.below(24)) {
    case 0:
    case 1:
        return Error("broken");
    case 2:
    case 3:
        throw std::runtime_error("boom");
    case 4:
        if (mayHang && !isGuiThread())
            hang.pass();
        break;
    case 5:
    case 6:
        if (mayBlockOnGui && !isGuiThread())
            require(callBlocking(m_onGui), "the GUI serves a blocking call");
        break;
    case 7:
        Context::current().fail(Error("failed"));
        break;
    case 8:
    case 9:
        meddle();
        break;
    case 10:
        if (!isGuiThread())
            QCoreApplication::processEvents();
        break;
    case 11:
        std::this_thread::yield();
        break;
    case 12:
        Context::current().reportProgress("busy", 0.5);
        break;
    }
    return {};
}

template <class F>
void Chaos::useOwnerOf(int index, F function)
{
    index < MostServices ? controller.use(function) : supervisor.use(function);
}

Service Chaos::service(int index)
{
    Seat &seat = m_seats.at(index);
    const QString name = nameAt(index);
    Service service;
    bool mayBorrow = true;
    switch (dice.below(10)) {
    case 0:
    case 1:
        seat.hasHadWorker = true;
        service = seat.handle.service(name, [self = shared_from_this(), index] {
            return std::make_unique<Unruly>(self, index);
        });
        break;
    case 2:
        service = runService(name);
        break;
    case 3:
        service = generationalService(seat, name);
        break;
    case 4:
    case 5:
        service = taskService(seat, name);
        break;
    case 6:
        service = adoptedThread(name);
        break;
    case 7:
        // Its home is to outlast it.
        mayBorrow = !isGuiThread();
        service = isGuiThread() ? adoptedObject(name) : plainService(seat, name);
        break;
    default:
        service = plainService(seat, name);
    }

    if (mayBorrow && !service.run)
        service.thread = std::array<QThread *, 4>{m_sharedThread, qApp->thread()}.at(dice.below(4));
    if (!dice.oneIn(4))
        service.restartPolicy =
            retry(dice.oneIn(4) ? 1 : RestartPolicy::Unlimited, dice.oneIn(3) * 1ms);
    service.restartPolicy.healthFailureThreshold = dice.below(3);
    service.probeInterval = dice.upTo(3ms);
    if (!isPatient && dice.oneIn(2)) {
        service.probeTimeout = dice.upTo(2ms);
        service.startTimeout = dice.upTo(3ms);
        service.stopTimeout = dice.upTo(2ms);
    }
    if (index < MostServices && dice.oneIn(8))
        service.importance = dice.oneIn(2) ? Importance::Critical : Importance::Optional;
    service.autoStart = !dice.oneIn(16);
    return dependant(index, audited(seat, service));
}

Service Chaos::plainService(Seat &seat, const QString &name)
{
    const auto self = shared_from_this();
    // Finishes from the service's event loop.
    const auto soon = [self](const Context &context) {
        const Promise<Error> promise;
        post(context.scope(), [=] { promise.fulfil(self->dice.oneIn(4) ? Error("no") : Error()); });
        return promise.future();
    };
    const auto start = [self, soon, &seat](const Context &context) {
        if (self->dice.oneIn(4)) {
            seat.mayGoUnstopped = true;
            context.startedWhen(soon(context));
        }
        post(context.scope(), context.guard([self] { ignore(self->misbehave()); }));
        QObject::connect(context.scope(), &QObject::destroyed, context.guard([self] {
            self->require(false, "no guarded slot runs once the deletion has begun");
        }));
        return self->misbehave();
    };
    const auto stop = [self, soon](QDeadlineTimer) {
        if (self->dice.oneIn(4))
            Context::current().stoppedWhen(soon(Context::current()));
        return self->misbehave();
    };
    return {
        .name = name, .start = start, .stop = stop, .status = [self] { return self->misbehave(); }};
}

Service Chaos::taskService(Seat &seat, const QString &name)
{
    const auto self = shared_from_this();
    const Handle<Dreamer> handle;
    const auto start = [self, &seat](Dreamer &dreamer, const Context &context) {
        seat.mayGoUnstopped = true;
        context.startedWhen(dreamer.dream(2));
        context.spawn(dreamer.dream(2));
        context.every(1ms, [self, context, &dreamer] {
            self->require(!dreamer.hasStopped, "every ends at cancellation");
            context.spawn(dreamer.dream(1));
        });
        return Error();
    };
    const auto stop = [self](Dreamer &dreamer, QDeadlineTimer) {
        if (self->dice.oneIn(2))
            Context::current().stoppedWhen(dreamer.dream(1));
        else
            dreamer.hasStopped = true;
        return Error();
    };
    Service service =
        handle.service(name, [self] { return std::make_unique<Dreamer>(self); }, {start, stop});
    auto &mainStart = mainStartOf(service);
    mainStart = [self, handle, begin = mainStart](const Context &context) {
        self->expectToFinish(
            QFuture<void>(handle.call([](Dreamer &dreamer) { return dreamer.dream(2); }, Never)));
        return begin(context);
    };
    return service;
}

Service Chaos::runService(const QString &name)
{
    const auto self = shared_from_this();
    const auto any = [self](const auto &...) { return self->misbehave(); };
    const auto run = [self](const Context &context) {
        if (self->dice.oneIn(4))
            ignore(context.waitFor(nameAt(0)));
        const std::stop_callback onDrain(context.drainToken(), [self] { self->meddle(); });
        const std::stop_token token = context.stopToken();
        while (context.sleep(self->dice.upTo(2ms))) {
            if (const Error error = self->misbehave(); error || self->dice.oneIn(8))
                return error;
        }
        self->require(token.stop_requested(), "a cancelled run finds its token raised");
        return self->misbehave();
    };
    return {.name = name, .start = any, .run = run, .stop = any, .status = any};
}

Service Chaos::generationalService(Seat &seat, const QString &name)
{
    const auto self = shared_from_this();
    const auto build = [self](const Context &, std::unique_ptr<Resource> &built) {
        built = std::make_unique<Resource>();
        return self->misbehave();
    };
    const auto release = [self](Resource &resource, QDeadlineTimer) {
        self->require(resource.leases == 0, "nothing is released under a lease");
        resource.isReleased = true;
        // Seldom, as the retry of a failure takes as long as dozens of lifecycles.
        return self->dice.oneIn(16) ? self->misbehave() : Error();
    };
    const auto generational =
        std::make_shared<Generational<Resource>>(Generational<Resource>::Callbacks{build, release});
    Service service = generational->asService(name);
    auto &mainStart = mainStartOf(service);
    mainStart = [generational, &seat, start = mainStart](const Context &context) {
        seat.generational.set(generational);
        return start(context);
    };
    return service;
}

Service Chaos::adoptedObject(const QString &name)
{
    const std::shared_ptr<QObject> object(new QObject, std::mem_fn(&QObject::deleteLater));
    const auto self = shared_from_this();
    const Counter queued, delivered;
    const auto any = [self, object](QObject &adopted) {
        self->require(&adopted == object.get() && adopted.thread() == QThread::currentThread(),
                      "an adopted object is the same in every run, and lives on its thread");
        return self->misbehave();
    };
    const auto start = [=](QObject &adopted) {
        queued.next();
        post(&adopted, [delivered] { delivered.next(); });
        return any(adopted);
    };
    const auto stop = [=](QObject &adopted) {
        self->require(delivered.value() == queued.value(), "what was queued to it precedes stop");
        return any(adopted);
    };
    return adopt(name, object.get(), {.start = start, .stop = stop, .status = any});
}

Service Chaos::adoptedThread(const QString &name)
{
    const auto thread = std::make_shared<Looper>();
    thread->moveToThread(nullptr); // whichever thread lets go of it last deletes it
    const auto self = shared_from_this();
    const auto start = [self, thread](Looper &looper) {
        self->require(!looper.isRunning(), "an adopted thread does not outlast its run");
        looper.endsUnasked = !self->isCalm && self->dice.oneIn(4);
        return self->misbehave();
    };
    const auto any = [self](Looper &) { return self->misbehave(); };
    Service service = adopt(name, thread.get(), {.start = start, .stop = any, .status = any});
    service.stop = [self, thread](QDeadlineTimer) {
        self->require(!thread->isLooping, "stopping an adopted thread waits for it");
        return Error();
    };
    return service;
}

// Holds the service's runs to what Steward promises of any.
Service Chaos::audited(Seat &seat, Service service)
{
    const auto self = shared_from_this();
    const auto enter = [self, &seat] {
        self->require(seat.runs == 1, "callbacks come within a run");
        ++seat.callbacks;
        return qScopeGuard([&seat] { --seat.callbacks; });
    };
    const auto end = [self, &seat](const Context &context, const QThread *thread) {
        self->require(QThread::currentThread() == thread, "the scope is deleted on its thread");
        self->require(seat.callbacks == 0, "the scope outlasts the callbacks");
        const bool isExcused = seat.mayGoUnstopped.exchange(false) || context.isAbandoned();
        self->require(seat.stopsOwed.exchange(0) == 0 || isExcused, "stop follows a clean start");
        --seat.runs;
    };

    const bool outlasts = !service.run && service.thread != m_sharedThread;
    const bool hasRunCallback = bool(service.run);
    auto &mainStart = mainStartOf(service);
    mainStart = [=, &seat, start = mainStart](const Context &context) {
        self->require(++seat.runs == 1, "runs never overlap");
        QObject::connect(context.scope(), &QObject::destroyed,
                         [=, thread = QThread::currentThread()] { end(context, thread); });
        ++seat.runsBegun;
        seat.hasRunCallback = hasRunCallback;
        seat.context.set(context);
        seat.outlastsDependants = outlasts;
        const auto inside = enter();
        const Error error = start(context);
        seat.stopsOwed = error ? 0 : 1;
        return error;
    };
    service.stop = [=, &seat, stop = service.stop](QDeadlineTimer deadline) {
        const auto inside = enter();
        ++seat.stopsBegun;
        self->require(--seat.stopsOwed == 0, "stop comes once, and only after a clean start");
        self->require(Context::current().isCancelled(), "stop follows the cancellation");
        return stop ? stop(deadline) : Error();
    };
    const auto within = [enter](auto &callback) {
        if (callback) {
            callback = [enter, callback](const auto &...arguments) {
                const auto inside = enter();
                return callback(arguments...);
            };
        }
    };
    within(service.run);
    within(service.status);
    return service;
}

// Gives the service dependencies, and holds its runs to lie inside theirs.
Service Chaos::dependant(int index, Service service)
{
    std::vector<Seat *> dependencies;
    for (int other = index < MostServices ? 0 : MostServices; hasGraph && other < index; ++other) {
        if (dice.oneIn(2)) {
            service.dependsOn.append(nameAt(other));
            dependencies.push_back(&m_seats.at(other));
        }
    }
    auto &mainStart = mainStartOf(service);
    mainStart = [self = shared_from_this(), index, dependencies,
                 start = mainStart](const Context &context) {
        self->useOwnerOf(index, [&](ServiceGroup &owner) {
            const ServiceState state = stateOf(owner, context.name());
            self->require(state != ServiceState::Off && state != ServiceState::Waiting,
                          "nothing Off or Waiting runs");
        });
        for (Seat *dependency : dependencies) {
            const bool outlasts = dependency->outlastsDependants;
            const bool isUp = dependency->runs == 1;
            const int stops = dependency->stopsBegun;
            // With short timeouts any run may count as stuck.
            if (!self->isPatient || !outlasts || context.isCancelled())
                continue;
            self->require(isUp, "a run begins inside a run of its dependency");
            QObject::connect(context.scope(), &QObject::destroyed, [self, dependency, stops] {
                self->require(dependency->stopsBegun == stops, "no run outlives its dependency's");
            });
        }
        return start(context);
    };
    return service;
}

bool Chaos::hasRecovered(const ServiceGroup &group)
{
    const QList<ServiceInfo> services = group.services();
    const auto isDown = [&](const QString &name) {
        const ServiceState state = std::ranges::find(services, name, &ServiceInfo::name)->state;
        return state == ServiceState::Off || state == ServiceState::Failed
               || state == ServiceState::Stopped;
    };
    const auto isAtRest = [&](const ServiceInfo &info) {
        return info.state == ServiceState::Running || info.state == ServiceState::Completed
               || isDown(info.name)
               || (info.state == ServiceState::Waiting && !info.blockedBy.isEmpty()
                   && isDown(info.blockedBy));
    };
    return std::ranges::all_of(services, isAtRest)
           || group.state() >= ServiceGroup::State::Stopping;
}

HealthCheck Chaos::check(const QString &name)
{
    HealthCheck check = eventLoopCheck(name, dice.oneIn(2) ? m_sharedThread : qApp->thread());
    if (dice.oneIn(2))
        check.check = [self = shared_from_this()](const auto &) { return self->misbehave(); };
    check.interval = dice.upTo(3ms);
    check.timeout = dice.upTo(3ms);
    return check;
}

std::shared_ptr<Piece> Chaos::newPiece(int index)
{
    auto piece = std::make_shared<Piece>();
    piece->service = nameAt(index);
    useOwnerOf(index, [&](ServiceGroup &owner) {
        piece->isMadeInShutdown = owner.state() >= ServiceGroup::State::Stopping;
    });
    return piece;
}

void Chaos::record(std::shared_ptr<const Piece> piece) const
{
    m_books.update([&](Books &books) { books.ledger.push_back(std::move(piece)); });
}

// An exception is the end of the work, and is reported as the run's failure.
Error Chaos::perform(Piece &piece, const Seat &seat)
{
    ++piece.begins;
    piece.run = seat.runsBegun.load();
    try {
        return misbehave();
    } catch (...) {
        piece.hasFinished = true;
        throw;
    }
}

// The frame holds the Chaos, so one that leaks is noticed.
Task<Error> Chaos::finishLater(std::shared_ptr<Chaos> chaos, std::shared_ptr<Piece> piece,
                               Duration delay, Error error)
{
    co_await Context::current().delay(delay);
    chaos->require(!piece->hasFinished.exchange(true), "a task finishes once");
    co_return error;
}

Task<> Chaos::spawned(std::shared_ptr<Chaos> chaos, std::shared_ptr<Piece> piece, const Seat *seat)
{
    ignore(chaos->perform(*piece, *seat));
    ignore(co_await finishLater(chaos, piece, chaos->dice.below(3) * 1ms, {}));
}

template <class F>
void Chaos::send(Seat &seat, Piece &piece, F function)
{
    // No timeout hides a call that was lost.
    const Duration timeout = dice.oneIn(4) ? dice.upTo(2ms) : Never;
    if (!piece.isCancelled && dice.oneIn(2)) {
        const Error refusal = seat.handle.post(function);
        require(!refusal || refusal.is(Error::Kind::Unavailable), "a refusal is Unavailable");
        piece.isAccepted = !refusal;
    } else if (dice.oneIn(3)) {
        piece.answer = seat.handle.tryCall(function, timeout);
        piece.lastRunAllowed = seat.runsBegun;
    } else {
        piece.answer = seat.handle.call(function, timeout);
    }
}

void Chaos::giveToWorker(int index)
{
    Seat &seat = m_seats.at(index);
    const auto self = shared_from_this();
    const std::shared_ptr<Piece> piece = newPiece(index);
    enum class Returns { Error, Future, Task };
    const auto returns = Returns(dice.below(3));
    const bool isCancelledOnceBegun = returns == Returns::Task && dice.oneIn(4);
    piece->isCancelled = isCancelledOnceBegun || dice.oneIn(8);
    // Unless the cancellation destroys such a task, a patient shutdown does not end.
    const Duration delay = piece->isCancelled ? Never : dice.below(3) * 1ms;

    std::unique_lock inOrder(seat.calling);
    const auto work = [self, piece, &seat, number = ++seat.callsMade](Worker &worker) {
        self->require(seat.latestCallRun.exchange(number) < number,
                      "calls and posts run in order, across restarts too");
        self->require(worker.thread() == QThread::currentThread(),
                      "calls run on the Worker's thread");
        self->require(!static_cast<Unruly &>(worker).hasStopped, "calls run before stop");
        const Error error = self->perform(*piece, seat);
        return error ? Error(Error::Kind::Unavailable, "busy", error) : error;
    };
    switch (returns) {
    case Returns::Future:
        send(seat, *piece, [work, piece](Worker &worker) {
            ignore(work(worker));
            const Promise<void> promise;
            post(&worker, [promise, piece] {
                piece->hasFinished = true;
                promise.fulfil();
            });
            return promise.future();
        });
        break;
    case Returns::Task:
        send(seat, *piece, [=, &seat](Worker &worker) {
            if (isCancelledOnceBegun) {
                post(&worker, [self, piece, &seat] {
                    std::unique_lock untilAnswerIsSet(seat.calling);
                    untilAnswerIsSet.unlock();
                    piece->answer->cancel();
                });
            }
            return finishLater(self, piece, delay, work(worker));
        });
        break;
    case Returns::Error:
        send(seat, *piece, [work, piece](Worker &worker) {
            const Error error = work(worker);
            piece->hasFinished = true;
            return error;
        });
    }
    inOrder.unlock();

    if (piece->isCancelled && !isCancelledOnceBegun) {
        for (int looks = dice.below(4); looks > 0 && !piece->begins && !piece->answer->isFinished();
             --looks)
            pauseFor(100us); // so that it may have begun
        piece->answer->cancel();
    }
    if (isGuiThread()) {
        QObject shortLived;
        seat.handle.call([](Worker &) {}, &shortLived,
                         [self](const Result<void> &) {
                             self->require(false, "a receiver that is gone gets no result");
                         });
    }
    record(piece);
}

void Chaos::giveToRun(int index)
{
    const Seat &seat = m_seats.at(index);
    const auto self = shared_from_this();
    const std::shared_ptr<Piece> piece = newPiece(index);
    const Context context = seat.context.get();
    if (seat.hasRunCallback || dice.oneIn(2)) {
        piece->isAccepted = context.post([self, piece, &seat] {
            ignore(self->perform(*piece, seat));
            piece->hasFinished = true;
        });
    } else if (dice.oneIn(4)) {
        context.spawn(spawned(self, piece, &seat), dice.upTo(2ms));
    } else {
        context.spawn(spawned(self, piece, &seat), Never);
        if (piece.use_count() > 1) // A task that is refused has been destroyed by now.
            piece->isAccepted = true;
    }
    piece->lastRunAllowed = seat.runsBegun;
    record(piece);
}

void Chaos::attach(int child, bool detachesFirst)
{
    supervisor.use([&](Supervisor &owner) {
        const std::lock_guard alone(m_seats.at(child).attaching);
        if (!detachesFirst)
            return ignore(owner.attach(service(child)));

        const QFuture<Error> detached = owner.detach(nameAt(child));
        expectToFinish(QFuture<void>(detached));
        const bool isKept =
            detached.isFinished() && detached.result().is(Error::Kind::InvalidState);
        const Error refusal = owner.attach(service(child));
        require(isKept || !refusal.message().contains("already in use"),
                "the name of a child that is being detached can be attached");
    });
}

void Chaos::lease(Seat &seat)
{
    if (const auto generational = seat.generational.get().lock()) {
        ignore(generational->use([this](Resource &resource) {
            ++resource.leases;
            std::this_thread::yield();
            require(!resource.isReleased, "a lease never sees a released resource");
            --resource.leases;
            return Error();
        }));
    }
}

void Chaos::meddle()
{
    const int index = dice.below(int(m_seats.size()));
    const int child = MostServices + dice.below(MostChildren);
    Seat &seat = m_seats.at(index);
    if (isCalm)
        return;

    switch (dice.below(18)) {
    case 0:
    case 1:
        attach(child, false);
        break;
    case 11:
        attach(child, true);
        break;
    case 2:
        supervisor.use(
            [&](Supervisor &owner) { expectToFinish(QFuture<void>(owner.detach(nameAt(child)))); });
        break;
    case 3:
        useOwnerOf(index,
                   [&](ServiceGroup &owner) { ignore(owner.restartService(nameAt(index))); });
        break;
    case 8:
        useOwnerOf(index, [&](ServiceGroup &owner) {
            expectToFinish(QFuture<void>(owner.stopService(nameAt(index))));
        });
        break;
    case 9:
    case 10:
        useOwnerOf(index, [&](ServiceGroup &owner) { ignore(owner.startService(nameAt(index))); });
        break;
    case 4:
        controller.use([&](Controller &owner) {
            expectToFinish(owner.refreshHealth());
            const bool wasStopping = owner.state() >= Controller::State::Stopping;
            require(!(wasStopping && owner.isReady()), "readiness is false in shutdown");
        });
        break;
    case 5:
        if (dice.oneIn(8)) {
            controller.use([&](Controller &owner) {
                owner.stop();
                expectToFinish(QFuture<void>(owner.done()));
            });
        } else if (dice.oneIn(16)) {
            supervisor.use([&](Supervisor &owner) {
                expectToFinish(QFuture<void>(owner.stop(isPatient ? Never : dice.upTo(3ms))));
            });
        }
        break;
    case 6:
        if (dice.oneIn(2))
            seat.context.get().fail(Error("from outside"));
        break;
    case 12:
    case 13:
        for (int each = 0; each < int(m_seats.size()); ++each) {
            if (dice.oneIn(3))
                giveToRun(each);
        }
        break;
    case 7:
        for (Seat &each : m_seats)
            lease(each);
        break;
    default:
        for (int each = 0; each < int(m_seats.size()); ++each) {
            if (m_seats.at(each).hasHadWorker && dice.oneIn(2))
                giveToWorker(each);
        }
    }
}

} // namespace Testing
