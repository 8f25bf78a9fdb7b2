#include "summary.h"

Steward::Error Summary::update()
{
    const auto store = [](Database &database) { return database.updateTotals(); };
    if (Steward::Error error = m_database.call(store).result().error)
        return error;

    const auto totals = m_database.call([](Database &from) { return from.totals(); }).result();
    if (totals.value)
        Q_EMIT updated(*totals.value);
    return totals.error;
}
