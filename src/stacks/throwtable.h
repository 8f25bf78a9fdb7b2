#pragma once

#include "stacks/thrownstack.h"

#include <mutex>
#include <unordered_map>

namespace Steward::Stacks {

// The stack of each live exception, by the address of the thrown object. An entry goes before its
// object does, so a later exception at that address never finds it. Any thread.
class ThrowTable
{
public:
    using Destructor = void (*)(void *object);

    static ThrowTable &instance();

    // Gives the destructor that the exception is to have in place of its own. It calls that one.
    Destructor add(void *object, Destructor destructor, std::shared_ptr<const ThrownStack> stack);
    static bool gave(Destructor destructor) { return destructor == destroy; }
    std::shared_ptr<const ThrownStack> find(const void *object) const;

private:
    struct Entry
    {
        Destructor destructor;
        std::shared_ptr<const ThrownStack> stack;
    };

    static void destroy(void *object);
    Entry take(const void *object);

    mutable std::mutex m_mutex;
    std::unordered_map<const void *, Entry> m_entries;
};

} // namespace Steward::Stacks
