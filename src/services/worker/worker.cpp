#include "services/refusals.h"
#include "services/worker/workerkind.h"

#include <QThread>

using namespace Qt::StringLiterals;

namespace Steward {

class WorkerPrivate
{
public:
    using Factory = std::function<std::unique_ptr<Worker>()>;

    static Error start(const Factory &factory, const Context &context);
    static Worker *current();

    Context context;
};

Error WorkerPrivate::start(const Factory &factory, const Context &context)
{
    std::unique_ptr<Worker> built = factory();
    if (!built)
        return Error(u"the Worker's factory returned null"_s);
    if (built->thread() != QThread::currentThread()) {
        built.release()->deleteLater();
        return {Error::Kind::InvalidConfiguration,
                u"the factory returned a Worker that lives on another thread; construct it in the "
                u"factory, and do not move it"_s};
    }

    Worker *worker = context.store(std::move(built));
    worker->d->context = context;
    // A member such as a socket signals from its destructor, when other members may be gone.
    QObject::connect(context.scope(), &QObject::destroyed, worker, [worker] {
        const QList<QObject *> descendants = worker->findChildren<QObject *>();
        for (const QObject *descendant : descendants)
            descendant->disconnect(worker);
    });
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

} // namespace

Worker::Worker() : d(std::make_unique<WorkerPrivate>()) { }

Worker::~Worker()
{
    if (!d->context.isCancelled())
        d->context.fail(Error(u"the Worker was deleted"_s));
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
    return makeWorkerService(name, std::move(factory), nullptr);
}

Service makeWorkerService(const QString &name, std::function<std::unique_ptr<Worker>()> factory,
                          std::shared_ptr<Detail::Inbox> inbox)
{
    if (!factory)
        return defectiveService(name, u"factory is empty; give a function that builds the Worker");

    const auto start = [factory = std::move(factory)](const Context &context) {
        return WorkerPrivate::start(factory, context);
    };
    const auto stop = [](QDeadlineTimer deadline) {
        if (Worker *worker = WorkerPrivate::current())
            return worker->stop(deadline);
        // On its own thread it can only have been deleted, which has already failed the run.
        return Context::current().scope() ? Error() : outOfReach(u"the Worker");
    };
    Service service =
        serviceOfKind(name, {.start = start, .stop = stop, .inbox = std::move(inbox)});
    service.status = probe(&Worker::status);
    service.liveness = probe(&Worker::liveness);
    service.readiness = probe(&Worker::readiness);
    return service;
}

} // namespace Steward
