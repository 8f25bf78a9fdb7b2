#include "summary.h"

using namespace std::chrono_literals;

Steward::Error Summary::start(Steward::Context context)
{
    m_timer.callOnTimeout(this, context.guard([this, context] {
        if (const Steward::Error error = update())
            context.fail(error);
    }));
    m_timer.start(500ms);
    return update();
}

// Unless the database has failed, it is still there: a dependency ends after its dependants.
Steward::Error Summary::stop(QDeadlineTimer)
{
    m_timer.stop();
    return update();
}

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
