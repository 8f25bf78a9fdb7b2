// Each macro selects a mistake that must not compile. With none, the file must compile.

#include <Steward/Adopt>
#include <Steward/Handle>
#include <Steward/Isolated>
#include <Steward/Task>

#include <QThread>

struct Pump : Steward::Worker
{
    Steward::Error start(Steward::Context) override { return {}; }
};

struct Valve : QObject
{
    explicit Valve(int) { }
};

Steward::Task<int> count()
{
    co_return 1;
}

void use(const Steward::Handle<Pump> &handle, const Steward::Context &context)
{
#if defined(WORKER_FACTORY)
    Steward::workerService("pump", [] { return new Pump; });
#elif defined(HANDLE_FACTORY)
    handle.service("pump", [](int) { return std::make_unique<Pump>(); });
#elif defined(HANDLE_TYPE)
    Steward::Handle<QObject>().service("pump", [] { return std::make_unique<QObject>(); });
#elif defined(HANDLE_CALL)
    handle.call([](Pump *) {});
#elif defined(HANDLE_THEN)
    handle.call([](Pump &) {}, nullptr, [](int) {});
#elif defined(ISOLATED_LAMBDA)
    Steward::IsolatedHandle<Pump>().post([](Pump &) {});
#elif defined(ISOLATED_FACTORY)
    Steward::IsolatedHandle<Pump>().service("pump", [] { return std::make_unique<Pump>(); });
#elif defined(ISOLATED_ARGUMENT)
    Steward::IsolatedHandle<Pump>().post(Steward::method<&Pump::setParent>(context.scope()));
#elif defined(ISOLATED_RESULT)
    Steward::IsolatedHandle<Pump>().call(Steward::method<&Pump::parent>());
#elif defined(ISOLATED_SIGNAL)
    Steward::IsolatedHandle<Pump>().connect(&QObject::destroyed, context.scope(), [](QObject *) {});
#elif defined(ISOLATED_PARAMETERS)
    Steward::IsolatedHandle<Pump>().post(Steward::method<&Pump::blockSignals>());
#elif defined(HOOKS_WORKER)
    handle.service("pump", [] { return std::make_unique<Pump>(); }, {});
#elif defined(CONNECT_SIGNAL)
    handle.connect(&QThread::started, context.scope(), [] {});
#elif defined(CONNECT_SLOT)
    handle.connect(&QObject::objectNameChanged, context.scope(), [](int) {});
#elif defined(TASK_CAPTURE)
    context.spawn([context]() -> Steward::Task<> { co_await context.delay({}); }());
#elif defined(TASK_GENERIC_CAPTURE)
    handle.call([context](auto &) mutable -> Steward::Task<> { co_await context.delay({}); });
#elif defined(TASK_AWAIT)
    context.spawn([]() -> Steward::Task<> { co_await 5; }());
#elif defined(TASK_VALUE)
    context.spawn(count());
#elif defined(SPAWN_FUNCTION)
    context.spawn(count);
#elif defined(HANDLE_POST)
    handle.post(&QObject::setParent, 5);
#elif defined(POST_TASK)
    context.post(count);
#elif defined(GUARD_TASK)
    context.guard(count)();
#elif defined(STARTED_WHEN)
    context.startedWhen(QFuture<bool>());
#elif defined(ADOPT_TYPE)
    Steward::adopt("text", new QString);
#elif defined(HOOK_ARGUMENTS)
    Steward::adopt("scope", context.scope(), {.start = [](QObject *) {}});
#elif defined(HOOK_RESULT)
    Steward::adopt("scope", context.scope(), {.start = [](QObject &) { return count(); }});
#elif defined(HANDLE_CONSTRUCTOR)
    Steward::Handle<Valve>().service("valve");
#elif defined(CONNECT_FROM_SIGNAL)
    handle.connectFrom(context.scope(), &QThread::started, &Pump::deleteLater);
#elif defined(CONNECT_FROM_SLOT)
    handle.connectFrom(context.scope(), &QObject::objectNameChanged, &Pump::blockSignals);
#elif defined(SET_VALUE)
    handle.set(&Pump::blockSignals, QString());
#elif defined(SET_CAPTURE)
    handle.set([context](Pump &, int) {}, 1);
#elif defined(MIRROR_GETTER)
    handle.mirror(&QThread::isRunning, &Pump::objectNameChanged);
#elif defined(MIRROR_SIGNAL)
    handle.mirror(&Pump::objectName, &QThread::started);
#elif defined(MIRROR_SLOT)
    Steward::Mirror<QString>().onChanged(context.scope(), [](int) {});
#else
    Steward::adopt("scope", context.scope(), {.start = [](QObject &) {}});
    Steward::Handle<QObject>().service("valve");
    handle.connectFrom(context.scope(), &QObject::objectNameChanged, &Pump::deleteLater);
    handle.set(&Pump::blockSignals, true);
    handle.mirror(&Pump::objectName, &Pump::objectNameChanged).onChanged(context.scope(), [] {});
    context.spawn([](Steward::Context own) -> Steward::Task<> { co_await own.delay({}); }(context));
    handle.post([context](Pump &) { return count(); });
    handle.call([](Pump &) {}, nullptr, [](const Steward::Result<void> &) {});
    Steward::workerService("pump", [] { return std::make_unique<Pump>(); });
    handle.service("pump", [] { return std::make_unique<Pump>(); });
    handle.post([](Pump &) {});
#endif
}
