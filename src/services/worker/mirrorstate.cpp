#include "services/worker/mirrorstate.h"

#include "api/builtin.h"
#include "services/worker/signalrelay.h"

using namespace Qt::StringLiterals;

namespace Steward::Detail {

namespace {

// What an observer's connection keeps.
struct ObserverSlot
{
    std::shared_ptr<MirrorState> state;
    MirrorSlot function;
    Reading told{}; // the receiver's thread
};

// It reads the value only as it arrives, so one on its way stands for any number of changes.
class Nudge final : public Delivery
{
public:
    void deliver(void *slot) override
    {
        isOnItsWay = false;
        auto &observer = *static_cast<ObserverSlot *>(slot);
        const Reading reading = observer.state->reading();
        if (std::exchange(observer.told, reading) != reading)
            observer.function(reading);
    }

    std::atomic<bool> isOnItsWay = false;
};

} // namespace

struct MirrorState::Observer
{
    std::weak_ptr<void> slot;
    std::shared_ptr<Channel> channel;
    const std::shared_ptr<Nudge> nudge = std::make_shared<Nudge>();
};

Reading MirrorState::reading() const
{
    const std::lock_guard lock(m_mutex);
    return m_context.isRunning() && !m_seemsHung ? m_reading : nullptr;
}

QMetaObject::Connection MirrorState::observe(const QObject *receiver, MirrorSlot slot)
{
    const auto kept =
        std::make_shared<ObserverSlot>(ObserverSlot{shared_from_this(), std::move(slot)});
    const auto [channel, connection] = connectChannel(nullptr, receiver, kept);
    std::unique_lock lock(m_mutex);
    m_observers.push_back(std::make_shared<Observer>(Observer{kept, channel}));
    lock.unlock();
    tellObservers();
    return connection;
}

void MirrorState::enter(const Context &context)
{
    Context earlier = context; // these two outlast the lock
    Reading stale;
    const std::lock_guard lock(m_mutex);
    std::swap(m_context, earlier);
    m_reading.swap(stale);
    m_hasBeenRead = m_isReadPosted = m_seemsHung = false;
    ++m_runs;
    ++m_refreshes;
}

void MirrorState::noteChange()
{
    std::unique_lock lock(m_mutex);
    if (!m_context.isRunning() || std::exchange(m_isReadPosted, true))
        return;
    const Context context = m_context;
    lock.unlock();
    postQuietly(context, [weak = weak_from_this()] {
        if (const std::shared_ptr<MirrorState> self = weak.lock())
            self->read();
    });
}

void MirrorState::refresh(bool mayReadNow)
{
    std::unique_lock lock(m_mutex);
    const Context context = m_context;
    const quint64 refresh = ++m_refreshes;
    lock.unlock();
    const bool isHung = seemsHung(context);
    lock.lock();
    if (refresh == m_refreshes) // or else a later one knows better
        m_seemsHung = isHung;
    const bool needsFirstReading = !m_hasBeenRead && context.isRunning();
    lock.unlock();

    // Straight after the start, so that whoever finds the service ready finds the value.
    if (needsFirstReading && mayReadNow && isBetweenCallbacks(context))
        context.guard([this] { read(); })();
    else if (needsFirstReading)
        noteChange();
    tellObservers();
}

// On the Worker's thread.
void MirrorState::read()
{
    const Context context = Context::current();
    std::unique_lock lock(m_mutex);
    m_isReadPosted = false;
    m_hasBeenRead = true;
    const quint64 run = m_runs;
    lock.unlock();

    // Looking at a service must not fail it.
    Reading reading;
    try {
        if (QObject *worker = workerOf(context))
            reading = m_read(*worker);
    } catch (...) {
        context.warn(u"could not give a mirrored value"_s,
                     Error::fromCurrentException(u"the getter"_s));
    }
    lock.lock();
    if (run == m_runs) // a getter may have been stuck in an abandoned one
        m_reading.swap(reading);
    lock.unlock();
    tellObservers();
}

void MirrorState::tellObservers()
{
    std::unique_lock lock(m_mutex);
    const std::vector<std::shared_ptr<Observer>> observers = m_observers;
    std::erase_if(m_observers, [](const auto &observer) { return observer->slot.expired(); });
    lock.unlock();
    for (const std::shared_ptr<Observer> &observer : observers) {
        if (!observer->nudge->isOnItsWay.exchange(true))
            send(observer->channel, observer->nudge);
    }
}

std::shared_ptr<MirrorState> makeMirror(SignalRelay &relay, std::function<Reading(QObject &)> read,
                                        MirrorTap tap)
{
    const auto state = std::make_shared<MirrorState>(std::move(read));
    relay.addMirror(state, std::move(tap));
    state->refresh(false);
    return state;
}

Reading readingOf(const MirrorState &state)
{
    return state.reading();
}

QMetaObject::Connection observe(const std::shared_ptr<MirrorState> &state, const QObject *receiver,
                                MirrorSlot slot)
{
    return state && receiver ? state->observe(receiver, std::move(slot))
                             : QMetaObject::Connection();
}

} // namespace Steward::Detail
