#pragma once

#include <QObject>

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace Steward::Isolation {

// Calls functions for each emission of a signal that is known only by its index. Qt's connect()
// cannot do that with the arguments, so this receives them as QSignalSpy does: as a slot that moc
// does not know. Safe on any thread.
class SignalTap final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    // The signal's arguments begin at the index 1.
    using Listener = std::function<void(void **arguments)>;

    QMetaObject::Connection connectTo(const QObject &sender, int signal) const;
    // With a null listener, the number is taken out.
    void set(quint32 number, Listener listener);

    int qt_metacall(QMetaObject::Call call, int index, void **arguments) override;

private:
    using Listeners = std::map<quint32, Listener>;

    std::mutex m_mutex;
    std::shared_ptr<const Listeners> m_listeners = std::make_shared<Listeners>(); // m_mutex
};

} // namespace Steward::Isolation
