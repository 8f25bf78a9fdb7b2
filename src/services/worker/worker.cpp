#include "api/builtin.h"
#include "services/refusals.h"
#include "services/worker/hookedworker.h"
#include "services/worker/settings.h"
#include "services/worker/signalrelay.h"

#include <Steward/detail/call.h>
#include <Steward/servicekind.h>

#include <QEvent>
#include <QThread>

using namespace Qt::StringLiterals;

namespace Steward {

class WorkerPrivate
{
public:
    static Error start(std::unique_ptr<Worker> built, QObject *object, const Detail::Reach &reach,
                       const Context &context);
    static Worker *current();

    Context context;
};

namespace {

template <class T>
Error refusalOf(std::unique_ptr<T> &built)
{
    if (!built)
        return Error(u"the Worker's factory returned null"_s);
    if (built->thread() == QThread::currentThread())
        return {};
    built.release()->deleteLater();
    return {Error::Kind::InvalidConfiguration,
            u"the factory returned a Worker that lives on another thread; construct it in the "
            u"factory, and do not move it"_s};
}

void failAsDeleted(const Context &context)
{
    Detail::dropTasks(context);
    if (!context.isCancelled())
        context.fail(Error(u"the Worker was deleted"_s));
}

} // namespace

Error WorkerPrivate::start(std::unique_ptr<Worker> built, QObject *object,
                           const Detail::Reach &reach, const Context &context)
{
    const std::shared_ptr<Detail::SignalRelay> signalRelay = reach.signalRelay;
    Worker *worker = context.store(std::move(built));
    worker->d->context = context;
    Detail::setWorker(context, object);
    // A member such as a socket signals from its destructor, when other members may be gone.
    QObject::connect(context.scope(), &QObject::destroyed, object, [object, signalRelay] {
        if (signalRelay)
            signalRelay->leave(object);
        const QList<QObject *> descendants = object->findChildren<QObject *>();
        for (const QObject *descendant : descendants)
            descendant->disconnect(object);
    });
    if (object != worker)
        QObject::connect(object, &QObject::destroyed, worker,
                         [context] { failAsDeleted(context); });
    if (signalRelay) {
        QObject::connect(object, &QObject::destroyed,
                         [object, signalRelay] { signalRelay->leave(object); });
        signalRelay->enter(object, context);
        reach.settings->applyTo(*object);
    }
    return worker->start(context);
}

Worker *WorkerPrivate::current()
{
    return Context::current().stored<Worker>();
}

namespace {

auto probe(CheckResult (Worker::*function)())
{
    return [function]() -> CheckResult {
        Worker *worker = WorkerPrivate::current();
        return worker ? (worker->*function)() : outOfReach(u"the Worker");
    };
}

Error stopWorker(QDeadlineTimer deadline)
{
    if (Worker *worker = WorkerPrivate::current())
        return worker->stop(deadline);
    // On its own thread it can only have been deleted, which has already failed the run.
    return Context::current().scope() ? Error() : outOfReach(u"the Worker");
}

template <class T, class AsWorker>
Service serviceThatBuilds(const Detail::Reach &reach, const QString &name,
                          std::function<std::unique_ptr<T>()> factory, AsWorker asWorker)
{
    if (!factory)
        return defectiveService(name, u"factory is empty; give a function that builds the Worker");

    const auto start = [factory = std::move(factory), asWorker, reach](const Context &context) {
        if (Error refusal = reach.route ? claimRoute(context, *reach.route) : Error())
            return refusal;
        std::unique_ptr<T> built = factory();
        if (Error refusal = refusalOf(built))
            return refusal;
        QObject *object = built.get();
        return WorkerPrivate::start(asWorker(std::move(built)), object, reach, context);
    };
    const auto builtIn =
        std::make_shared<ServiceKindPrivate>(ServiceKindPrivate{.route = reach.route});
    if (reach.signalRelay)
        builtIn->changed = [relay = reach.signalRelay] { relay->refreshMirrors(); };
    Service service = serviceOfKind(name, {.start = start, .stop = stopWorker, .d = builtIn});
    service.status = probe(&Worker::status);
    service.liveness = probe(&Worker::liveness);
    service.readiness = probe(&Worker::readiness);
    return service;
}

} // namespace

Worker::Worker() : d(std::make_unique<WorkerPrivate>()) { }

Worker::~Worker()
{
    failAsDeleted(d->context);
}

bool Worker::event(QEvent *event)
{
    if (event->type() == QEvent::DeferredDelete)
        Detail::dropTasks(d->context);
    return QObject::event(event);
}

Error Worker::start(Context)
{
    return {};
}

Error Worker::stop(QDeadlineTimer)
{
    return {};
}

CheckResult Worker::status()
{
    return {};
}

CheckResult Worker::liveness()
{
    return status();
}

CheckResult Worker::readiness()
{
    return status();
}

Context Worker::context() const
{
    return d->context;
}

Service workerService(const QString &name, std::function<std::unique_ptr<Worker>()> factory)
{
    return Detail::callableService({}, name, std::move(factory));
}

Detail::Reach Detail::makeReach()
{
    return {makeCallRoute(), std::make_shared<SignalRelay>(), std::make_shared<Settings>()};
}

Service Detail::callableService(const Reach &reach, const QString &name,
                                std::function<std::unique_ptr<Worker>()> factory)
{
    return serviceThatBuilds(reach, name, std::move(factory), std::identity());
}

Service Detail::adoptingService(const Reach &reach, const QString &name,
                                std::function<std::unique_ptr<QObject>()> factory,
                                Hooks<QObject> hooks)
{
    const auto adopt = [hooks = std::make_shared<const Hooks<QObject>>(std::move(hooks))](
                           std::unique_ptr<QObject> object) {
        return std::make_unique<HookedWorker>(std::move(object), hooks);
    };
    return serviceThatBuilds(reach, name, std::move(factory), adopt);
}

} // namespace Steward
