#pragma once

#include <atomic>
#include <utility>

namespace Steward::Private {

// A value that reaches another thread inside Qt, in a slot or an event's receiver. Qt's own locks
// order that, but ThreadSanitizer cannot see them, so this orders it once more.
template <class T>
class Published
{
public:
    explicit Published(T value) : m_value(std::move(value)) { m_isBuilt = true; }
    Published(const Published &other) : Published(*other) { }
    Published &operator=(const Published &) = delete;
    ~Published() { **this; }

    const T &operator*() const
    {
        m_isBuilt.load(std::memory_order_acquire);
        return m_value;
    }

private:
    const T m_value;
    std::atomic<bool> m_isBuilt = false;
};

} // namespace Steward::Private
