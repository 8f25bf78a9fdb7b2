#include "services/adopt/borrowedobject.h"

#include "values/published.h"

#include <QCoreApplication>

using namespace Qt::StringLiterals;

namespace Steward {

Error BorrowedObject::refusalOf(const Service &service) const
{
    const auto refusal = [&](const char16_t *complaint) {
        return Error(Error::Kind::InvalidConfiguration,
                     QStringView(u"service '%1': %2").arg(service.name, QStringView(complaint)));
    };
    if (!m_object)
        return refusal(u"its object has been destroyed");
    if (service.thread) {
        return service.thread == m_object->thread()
                   ? Error()
                   : refusal(u"its object does not live on Service::thread; move it there first, "
                             u"or leave that unset");
    }
    if (!m_object->thread())
        return refusal(u"its object is already adopted; give each object one service");
    if (m_object->thread() != QThread::currentThread())
        return refusal(u"its object lives on another thread; remove your own moveToThread(), and "
                       u"add the service on the object's thread");
    if (m_object->isWidgetType() || m_object->isWindowType() || m_object == qApp)
        return refusal(u"its object has to stay on the GUI thread; set Service::thread to that");
    if (m_object->parent())
        return refusal(u"its object has a parent, and so cannot be moved; call setParent(nullptr), "
                       u"or set Service::thread to the thread that it has");
    return {};
}

Error BorrowedObject::join(const Service &service)
{
    if (Error refusal = refusalOf(service); refusal || service.thread)
        return refusal;
    m_object->moveToThread(nullptr);
    if (m_object->thread()) {
        return {Error::Kind::InvalidConfiguration,
                u"service '%1': Qt refuses to move its object; remove its property bindings"_s.arg(
                    service.name)};
    }
    // Qt frees the event queue of an object with no thread as the object moves on, even under a
    // thread that is posting to it. A second object in that queue keeps it.
    auto companion = std::make_unique<QObject>(m_object);
    companion->setParent(nullptr);

    const std::lock_guard lock(m_mutex);
    m_companion.swap(companion);
    m_home = QThread::currentThread();
    m_place = Place::Nowhere;
    return {};
}

bool BorrowedObject::moveOn(Place from, Place to)
{
    const std::lock_guard lock(m_mutex);
    if (m_place != from)
        return false;
    m_place = to;
    return true;
}

void BorrowedObject::bringToThisThread()
{
    if (!moveOn(Place::Nowhere, Place::WithService) || !m_object)
        return;
    QThread *thread = QThread::currentThread();
    m_object->moveToThread(thread);
    QObject::connect(thread, &QThread::finished, [self = Private::Published(shared_from_this())] {
        if ((*self)->moveOn(Place::WithService, Place::Home))
            (*self)->sendHome();
    });
}

void BorrowedObject::leave()
{
    if (!moveOn(Place::Nowhere, Place::Home) || !m_object)
        return;
    m_object->moveToThread(QThread::currentThread());
    sendHome();
}

void BorrowedObject::sendHome()
{
    std::unique_lock lock(m_mutex);
    QThread *home = m_home;
    lock.unlock();
    if (m_object && m_object->thread() == QThread::currentThread())
        m_object->moveToThread(home);
}

} // namespace Steward
