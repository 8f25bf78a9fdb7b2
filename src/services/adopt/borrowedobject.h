#pragma once

#include <Steward/service.h>

#include <QPointer>
#include <QThread>

#include <mutex>

namespace Steward {

// An object of the program's, from when its service is added until that has no more runs. Safe on
// any thread.
//
// Only an object's own thread can move it, but any can take one that has no thread. So it lets go
// of its thread as the service is added, and the first run takes it.
class BorrowedObject : public std::enable_shared_from_this<BorrowedObject>
{
public:
    explicit BorrowedObject(QObject *object) : m_object(object) { }

    // Null once it has been destroyed.
    QObject *object() const { return m_object; }

    Error join(const Service &service);
    // On the service's thread, which gives it back as it ends.
    void bringToThisThread();
    // Gives it back, if no thread has taken it.
    void leave();

private:
    enum class Place { Home, Nowhere, WithService };

    Error refusalOf(const Service &service) const;
    bool moveOn(Place from, Place to);
    void sendHome();

    const QPointer<QObject> m_object;

    std::mutex m_mutex; // guards everything below
    Place m_place = Place::Home;
    QPointer<QThread> m_home;
    std::unique_ptr<QObject> m_companion;
};

} // namespace Steward
