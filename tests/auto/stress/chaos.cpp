#include "chaos.h"

#include "futures.h"
#include "threads.h"

#include <Steward/EventLoopCheck>
#include <Steward/Task>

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
    explicit Unruly(std::shared_ptr<Chaos> chaos) : m_chaos(std::move(chaos)) { }

    Error start(Context) override { return m_chaos->misbehave(); }
    Error stop(QDeadlineTimer) override
    {
        hasStopped = true;
        return m_chaos->misbehave();
    }
    CheckResult status() override { return m_chaos->misbehave(); }

    bool hasStopped = false;

private:
    const std::shared_ptr<Chaos> m_chaos;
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
    switch (dice.below(8)) {
    case 0:
    case 1:
        seat.hasHadWorker = true;
        service = seat.handle.service(
            name, [self = shared_from_this()] { return std::make_unique<Unruly>(self); });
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
    default:
        service = plainService(seat, name);
    }

    if (!service.run)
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
    auto &mainStart = mainStartOf(service);
    mainStart = [=, &seat, start = mainStart](const Context &context) {
        self->require(++seat.runs == 1, "runs never overlap");
        QObject::connect(context.scope(), &QObject::destroyed,
                         [=, thread = QThread::currentThread()] { end(context, thread); });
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

void Chaos::call(Seat &seat)
{
    const Counter runs;
    const std::lock_guard inOrder(seat.calling);
    const auto work = [self = shared_from_this(), runs, &seat,
                       number = ++seat.callsMade](Worker &worker) {
        runs.next();
        self->require(seat.latestCallRun.exchange(number) < number,
                      "calls run in order, across restarts too");
        self->require(worker.thread() == QThread::currentThread(),
                      "calls run on the Worker's thread");
        self->require(!static_cast<Unruly &>(worker).hasStopped, "calls run before stop");
        const Error error = self->misbehave();
        return error ? Error(Error::Kind::Unavailable, "busy", error) : error;
    };
    const auto workLater = [work](Worker &worker) {
        ignore(work(worker));
        const Promise<void> promise;
        post(&worker, [promise] { promise.fulfil(); });
        return promise.future();
    };
    // No timeout hides a call that was lost.
    const Duration timeout = dice.oneIn(4) ? dice.upTo(2ms) : Never;
    const QFuture<Result<void>> future =
        dice.oneIn(4) ? seat.handle.call(workLater, timeout) : seat.handle.call(work, timeout);
    if (isGuiThread()) {
        QObject shortLived;
        seat.handle.call([](Worker &) {}, &shortLived,
                         [self = shared_from_this()](const Result<void> &) {
                             self->require(false, "a receiver that is gone gets no result");
                         });
    }
    m_books.update([&](Books &books) { books.calls.push_back({future, runs}); });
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

    switch (dice.below(15)) {
    case 0:
    case 1:
        supervisor.use([&](Supervisor &owner) { ignore(owner.attach(service(child))); });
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
        else
            seat.context.get().post([self = shared_from_this()] { ignore(self->misbehave()); });
        break;
    case 7:
        for (Seat &each : m_seats)
            lease(each);
        break;
    default:
        for (Seat &each : m_seats) {
            if (each.hasHadWorker && dice.oneIn(2))
                call(each);
        }
    }
}

} // namespace Testing
