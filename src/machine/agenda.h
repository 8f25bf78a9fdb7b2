#pragma once

#include "machine/effect.h"

#include <set>
#include <vector>

namespace Steward::Private {

// Services or checks, ordered by one key each, such as their next deadline. `None` means "not
// listed".
template <class Key, Key (*None)()>
class Agenda
{
public:
    // `listed` is the key under which the service stands now; the caller keeps it.
    void move(ServiceId id, Key &listed, Key key)
    {
        if (listed == key)
            return;
        if (listed != None())
            m_items.erase({listed, id});
        if (key != None())
            m_items.emplace_hint(m_items.end(), key, id);
        listed = key;
    }

    Key first() const { return m_items.empty() ? None() : m_items.begin()->first; }

    void appendUpTo(Key last, std::vector<ServiceId> &ids) const
    {
        for (auto item = m_items.begin(); item != m_items.end() && item->first <= last; ++item)
            ids.push_back(item->second);
    }

private:
    std::set<std::pair<Key, ServiceId>> m_items;
};

} // namespace Steward::Private
