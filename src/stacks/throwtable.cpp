#include "stacks/throwtable.h"

namespace Steward::Stacks {

ThrowTable &ThrowTable::instance()
{
    // Never destroyed, because exceptions are thrown and destroyed while the process exits.
    static auto &table = *new ThrowTable;
    return table;
}

ThrowTable::Destructor ThrowTable::add(void *object, Destructor destructor,
                                       std::shared_ptr<const ThrownStack> stack)
{
    const std::lock_guard lock(m_mutex);
    m_entries.insert_or_assign(object, Entry{destructor, std::move(stack)});
    return destroy;
}

std::shared_ptr<const ThrownStack> ThrowTable::find(const void *object) const
{
    const std::lock_guard lock(m_mutex);
    const auto entry = m_entries.find(object);
    return entry == m_entries.end() ? nullptr : entry->second.stack;
}

void ThrowTable::destroy(void *object)
{
    if (const Destructor destructor = instance().take(object).destructor)
        destructor(object);
}

ThrowTable::Entry ThrowTable::take(const void *object)
{
    const std::lock_guard lock(m_mutex);
    return std::move(m_entries.extract(object).mapped());
}

} // namespace Steward::Stacks
