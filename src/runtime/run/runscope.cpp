#include "runtime/run/runscope.h"

#include <QCoreApplication>

namespace Steward::Private {

void RunScope::open(std::shared_ptr<Mailbox> mailbox)
{
    Q_ASSERT(!m_thread && !m_isClosing);
    m_mailbox = std::move(mailbox);
    m_thread = QThread::currentThread();
}

void RunScope::beginClosing()
{
    Q_ASSERT(isOnThread());
    m_isClosing = true;
    m_thread = nullptr;
}

void RunScope::close()
{
    Q_ASSERT(m_isClosing);
    m_stored.clear();
    delete std::exchange(m_object, nullptr);
}

QObject *RunScope::object()
{
    Q_ASSERT(isOnThread());
    if (!m_object)
        m_object = new QObject;
    return m_object;
}

QObject *RunScope::store(const std::type_info &type, std::unique_ptr<QObject> object)
{
    object->setParent(this->object());
    std::erase_if(m_stored, [&](const auto &entry) { return *entry.first == type; });
    return m_stored.emplace_back(&type, object.release()).second;
}

QObject *RunScope::stored(const std::type_info &type) const
{
    Q_ASSERT(isOnThread());
    for (const auto &[storedType, object] : m_stored) {
        if (*storedType == type)
            return object;
    }
    return nullptr;
}

bool RunScope::holds(const QObject *object) const
{
    while (object && object != m_object && object != m_worker)
        object = object->parent();
    return object != nullptr;
}

void RunScope::deliverQueuedCalls() const
{
    Q_ASSERT(isOnThread() && m_object);
    QList<QPointer<QObject>> objects{m_object};
    const QList<QObject *> descendants = m_object->findChildren<QObject *>();
    for (QObject *descendant : descendants)
        objects.append(descendant);
    if (m_worker && !objects.contains(m_worker)) // an adopted one has no parent
        objects.append(m_worker);
    for (const QPointer<QObject> &object : std::as_const(objects)) {
        if (object)
            QCoreApplication::sendPostedEvents(object);
    }
}

void RunScope::inTurn(Closure job)
{
    Q_ASSERT(isOnThread() || m_isClosing);
    if (isFree())
        job();
    else
        m_waitingJobs.push_back(std::move(job));
}

bool RunScope::leaveCallback()
{
    Q_ASSERT(isInCallback());
    return --m_depth == 0 && !m_waitingJobs.empty();
}

void RunScope::runWaitingJobs()
{
    while (!isInCallback() && !m_waitingJobs.empty()) {
        const Closure job = std::move(m_waitingJobs.front());
        m_waitingJobs.pop_front();
        job();
        m_mailbox->runUrgent();
    }
}

} // namespace Steward::Private
