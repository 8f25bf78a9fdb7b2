#pragma once

#include "logbook/file/unwritten.h"

namespace Steward::Private {

// One look at a logbook, on one thread. It includes what the next recorder will add to the
// database. If that is damaged, it shows what can be saved.
class Reading
{
public:
    // How to tell that the process of a run with no end has gone. Its silence takes minutes to
    // tell. Its lock tells at once, but a logbook that starts at that instant has to try again.
    enum class Evidence { Silence, Lock };

    explicit Reading(LogbookFile &file, Evidence evidence = Evidence::Silence)
        : m_file(file),
          m_evidence(evidence),
          m_spooled(Spool::read(file))
    {
    }

    // Calls `query` in a transaction of its own, so that writes can come between two. If that meets
    // damage, it is called once more. Returns whether its latest call succeeded.
    bool read(const std::function<void(Database &)> &query);
    // Why the answer may be incomplete.
    const Error &error() const { return m_error; }

private:
    bool readFile(const std::function<void(Database &)> &query);
    void makeCopy(Database *damaged = nullptr);
    void addUnwritten(Database &database) const;
    std::optional<Row> presumedEnd(const Unwritten &unwritten) const;

    LogbookFile &m_file;
    const Evidence m_evidence;
    // Read before the database, so that an entry on its way from one to the other is not missed.
    const Spool::Runs m_spooled;
    std::unique_ptr<Database> m_copy; // stands in for a file that is damaged, empty or missing
    Error m_error;
};

} // namespace Steward::Private
