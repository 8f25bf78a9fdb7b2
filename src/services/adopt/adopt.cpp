#include "api/builtin.h"
#include "services/adopt/borrowedobject.h"
#include "services/adopt/threadrun.h"
#include "services/refusals.h"

#include <Steward/adopt.h>
#include <Steward/detail/signalrelay.h>

#include <QScopeGuard>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

// What the runs of one adopted object share.
struct Adoption
{
    Error start(const Context &context) const;
    Error stop(QDeadlineTimer deadline) const;
    CheckResult status() const;

    std::shared_ptr<BorrowedObject> borrowed;
    Hooks<QObject> hooks;
};

// Another try would not bring it back.
Error destroyedError()
{
    return {Error::Kind::Permanent, u"its object has been destroyed"_s};
}

// Fails the run if the object is destroyed during it.
void watchForDestruction(QObject *object, const Context &context)
{
    QObject::connect(
        object, &QObject::destroyed, context.scope(),
        [captured = Detail::Captured(context)] {
            if (const Context run = captured.copy(); !run.isCancelled())
                run.fail(destroyedError());
        },
        Qt::DirectConnection);
}

Error Adoption::start(const Context &context) const
{
    borrowed->bringToThisThread();
    QObject *object = borrowed->object();
    if (!object)
        return destroyedError();
    auto *thread = qobject_cast<QThread *>(object);
    if (!thread && object->thread() != QThread::currentThread()) {
        return {Error::Kind::Permanent,
                u"its object has been moved to another thread; remove that moveToThread()"_s};
    }
    watchForDestruction(object, context);

    ThreadRun *run = thread ? context.store(std::make_unique<ThreadRun>(thread, context)) : nullptr;
    if (!thread)
        Detail::setWorker(context, object);
    if (Error error = hooks.start ? hooks.start(*object, context) : Error())
        return error;
    return run ? run->start() : Error();
}

Error Adoption::stop(QDeadlineTimer deadline) const
{
    const auto endThread = qScopeGuard([run = Context::current().stored<ThreadRun>()] {
        if (run)
            run->end();
    });
    QObject *object = borrowed->object();
    return hooks.stop && object ? hooks.stop(*object, deadline) : Error();
}

CheckResult Adoption::status() const
{
    QObject *object = borrowed->object();
    return hooks.status && object ? hooks.status(*object) : CheckResult();
}

} // namespace

Service Detail::adoptedService(const QString &name, QObject *object, Hooks<QObject> hooks)
{
    if (!object)
        return defectiveService(name, u"the object to adopt is null");

    const auto borrowed = std::make_shared<BorrowedObject>(object);
    const auto builtIn = std::make_shared<ServiceKindPrivate>();
    if (!qobject_cast<QThread *>(object)) {
        builtIn->join = std::bind_front(&BorrowedObject::join, borrowed);
        builtIn->leave = std::bind_front(&BorrowedObject::leave, borrowed);
    }
    const auto adoption = std::make_shared<const Adoption>(Adoption{borrowed, std::move(hooks)});
    Service service = serviceOfKind(name, {.start = std::bind_front(&Adoption::start, adoption),
                                           .stop = std::bind_front(&Adoption::stop, adoption),
                                           .d = builtIn});
    service.status = std::bind_front(&Adoption::status, adoption);
    return service;
}

} // namespace Steward
