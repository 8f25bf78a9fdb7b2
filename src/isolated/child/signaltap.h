#pragma once

#include <QObject>

#include <functional>

namespace Steward::Isolation {

// Calls a function for each emission of a signal that is known only by its index. Qt's connect()
// cannot do that with the arguments, so this receives them as QSignalSpy does: as a slot that moc
// does not know.
class SignalTap final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    // The signal's arguments begin at the index 1.
    explicit SignalTap(std::function<void(void **arguments)> heard) : m_heard(std::move(heard)) { }

    QMetaObject::Connection connectTo(const QObject &sender, int signal) const;
    int qt_metacall(QMetaObject::Call call, int index, void **arguments) override;

private:
    const std::function<void(void **)> m_heard;
};

} // namespace Steward::Isolation
