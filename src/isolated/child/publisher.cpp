#include "isolated/child/publisher.h"

#include "isolated/wire/program.h"

#include <QCoreApplication>

namespace Steward::Isolation {

using Detail::ChildFunction;

Publisher::Publisher(Uplink &uplink, Detail::Reach reach)
    : m_uplink(uplink),
      m_reach(std::move(reach))
{
}

void Publisher::hearSignal(const Message::Header &order)
{
    const auto write = Program::instance().function<ChildFunction::WriteSignal>(order.function);
    const auto pass = [&uplink = m_uplink, number = order.number, write](void **arguments) {
        if (const Error refusal =
                uplink.send({{Message::Kind::Signal, number}, write(arguments)}, u"it"))
            uplink.warn(QStringLiteral("dropped a signal"), refusal);
    };
    tapOf(int(order.value)).set(order.number, pass);
}

// A Mirror of the child's own knows when to call the getter. Its value goes to the host.
void Publisher::watchGetter(const Message &order)
{
    const quint32 number = order.header.number;
    const auto get = Program::instance().function<ChildFunction::Get>(order.header.function);
    const auto read = [&uplink = m_uplink, number, get,
                       arguments = order.payload](QObject &worker) -> Detail::Reading {
        try {
            if (const Error refusal = uplink.send(
                    {{Message::Kind::Reading, number, true}, get(arguments, worker)}, u"its value"))
                throw refusal;
        } catch (...) {
            uplink.tell({{Message::Kind::Reading, number, false}});
            throw;
        }
        return nullptr;
    };
    const auto follow = [&tap = tapOf(int(order.header.value)),
                         number](QObject &, const std::function<void()> &note) {
        tap.set(number, [note](void **) { note(); });
        return QMetaObject::Connection();
    };
    m_mirrors[number] = Detail::makeMirror(*m_reach.signalRelay, read, follow);
}

void Publisher::unsubscribe(quint32 number)
{
    m_mirrors.erase(number);
    for (auto &[signal, tap] : m_taps)
        tap.set(number, nullptr);
}

SignalTap &Publisher::tapOf(int signal)
{
    const auto [entry, isNew] = m_taps.try_emplace(signal);
    SignalTap &tap = entry->second;
    if (isNew) {
        Detail::listen(*m_reach.signalRelay, *m_reach.route, qApp, std::make_shared<bool>(),
                       [&tap, signal](const QObject &worker, const auto &) {
                           return tap.connectTo(worker, signal);
                       });
    }
    return tap;
}

} // namespace Steward::Isolation
