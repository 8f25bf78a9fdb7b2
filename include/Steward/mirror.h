#pragma once

#include <Steward/detail/signalrelay.h>

namespace Steward {

/// \cond
namespace Detail {

// A Mirror, whatever its type.
class MirrorState;
using Reading = std::shared_ptr<const void>;
using MirrorSlot = std::function<void(const Reading &)>;
// Connects a Worker's signal to the function.
using MirrorTap = std::function<QMetaObject::Connection(QObject &, const std::function<void()> &)>;

STEWARD_CORE_EXPORT std::shared_ptr<MirrorState>
makeMirror(SignalRelay &relay, std::function<Reading(QObject &)> read, MirrorTap tap);
STEWARD_CORE_EXPORT Reading readingOf(const MirrorState &state);
STEWARD_CORE_EXPORT QMetaObject::Connection observe(const std::shared_ptr<MirrorState> &state,
                                                    const QObject *receiver, MirrorSlot slot);

} // namespace Detail
/// \endcond

/// The latest value of a Worker's getter, from Handle::mirror(). It is cheap to copy, and safe on
/// any thread.
template <class T>
class Mirror
{
public:
    /// A mirror of nothing, which stays empty.
    Mirror() = default;

    /// Never waits for the Worker. Empty unless its service is Running, and while a probe shows
    /// that its thread does not answer.
    std::optional<T> value() const { return valueOf(m_state ? readingOf(*m_state) : nullptr); }

    /// Calls \a slot on the thread of \a receiver, from its event loop, with the value that is
    /// there and with later ones. Values in between are dropped, and the latest always arrives.
    ///
    /// The slot is a function or a member of the receiver. If it takes a `T`, it is called only
    /// with a value. If it takes a `std::optional<T>` or nothing, also when the mirror becomes
    /// empty.
    template <class Receiver, class Slot>
    QMetaObject::Connection onChanged(Receiver *receiver, Slot slot) const
    {
        if constexpr (std::is_member_function_pointer_v<Slot>) {
            return onChanged(receiver, std::bind_front(slot, receiver));
        } else {
            const auto shared = std::make_shared<Slot>(std::move(slot));
            return Detail::observe(m_state, receiver, [shared](const Detail::Reading &reading) {
                if constexpr (std::is_invocable_v<Slot &, std::optional<T>>) {
                    (*shared)(valueOf(reading));
                } else if constexpr (std::is_invocable_v<Slot &>) {
                    (*shared)();
                } else {
                    static_assert(std::is_invocable_v<Slot &, const T &>,
                                  "Steward::Mirror<T>::onChanged() wants a slot that takes a T, a "
                                  "std::optional<T> or nothing");
                    if (reading)
                        (*shared)(*static_cast<const T *>(reading.get()));
                }
            });
        }
    }

private:
    template <class W>
    friend class Handle;
    template <class W>
    friend class IsolatedHandle;

    explicit Mirror(std::shared_ptr<Detail::MirrorState> state) : m_state(std::move(state)) { }

    static std::optional<T> valueOf(const Detail::Reading &reading)
    {
        return reading ? std::optional<T>(*static_cast<const T *>(reading.get())) : std::nullopt;
    }

    std::shared_ptr<Detail::MirrorState> m_state;
};

} // namespace Steward
