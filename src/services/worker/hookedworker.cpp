#include "services/worker/hookedworker.h"

#include "api/builtin.h"

#include <QEvent>

namespace Steward {

HookedWorker::HookedWorker(std::unique_ptr<QObject> object,
                           std::shared_ptr<const Hooks<QObject>> hooks)
    : m_object(object.release()),
      m_hooks(std::move(hooks))
{
    m_object->setParent(this);
    m_object->installEventFilter(this);
}

// Even if it has been given another parent.
HookedWorker::~HookedWorker()
{
    delete m_object;
}

Error HookedWorker::start(Context context)
{
    return m_hooks->start ? m_hooks->start(*m_object, context) : Error();
}

Error HookedWorker::stop(QDeadlineTimer deadline)
{
    return m_hooks->stop && m_object ? m_hooks->stop(*m_object, deadline) : Error();
}

CheckResult HookedWorker::status()
{
    return m_hooks->status && m_object ? m_hooks->status(*m_object) : CheckResult();
}

bool HookedWorker::eventFilter(QObject *, QEvent *event)
{
    if (event->type() == QEvent::DeferredDelete)
        Detail::dropTasks(context());
    return false;
}

} // namespace Steward
