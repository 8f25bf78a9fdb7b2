#include "dashboard/branch.h"

#include <algorithm>

namespace Steward::Qml {

// A row may be closed from within one of the model's signals.
Branch::~Branch()
{
    if (m_parent && m_model) {
        m_model->blockSignals(true);
        m_model->deleteLater();
    }
}

int Branch::size() const
{
    if (!m_model)
        return 0;
    int places = m_model->count();
    for (const auto &branch : m_open)
        places += branch->size();
    return places;
}

int Branch::placeOf(int row) const
{
    int place = (m_parent ? m_parent->placeOf(m_row) + 1 : 0) + row;
    for (const auto &branch : m_open) {
        if (branch->m_row < row)
            place += branch->size();
    }
    return place;
}

Branch::Position Branch::find(int offset)
{
    for (const auto &branch : m_open) {
        if (offset <= branch->m_row)
            break;
        const int places = branch->size();
        if (offset <= branch->m_row + places)
            return branch->find(offset - branch->m_row - 1);
        offset -= places;
    }
    return {this, offset};
}

Branch *Branch::under(int row) const
{
    const auto found = std::ranges::find(m_open, row, &Branch::m_row);
    return found == m_open.end() ? nullptr : found->get();
}

Branch &Branch::open(int row, ServiceModel *children)
{
    auto branch = std::make_unique<Branch>(children);
    branch->m_parent = this;
    branch->m_row = row;
    const auto next = std::ranges::upper_bound(m_open, row, {}, &Branch::m_row);
    return **m_open.insert(next, std::move(branch));
}

void Branch::close(int row)
{
    std::erase_if(m_open, [row](const auto &branch) { return branch->m_row == row; });
}

void Branch::rowsInserted(int first, int last)
{
    for (const auto &branch : m_open) {
        if (branch->m_row >= first)
            branch->m_row += last - first + 1;
    }
}

void Branch::rowsRemoved(int first, int last)
{
    std::erase_if(m_open, [=](const auto &branch) {
        return branch->m_row >= first && branch->m_row <= last;
    });
    for (const auto &branch : m_open) {
        if (branch->m_row > last)
            branch->m_row -= last - first + 1;
    }
}

} // namespace Steward::Qml
