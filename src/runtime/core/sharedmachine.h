#pragma once

#include "machine/group/machine.h"
#include "runtime/core/knownpauses.h"
#include "runtime/core/reportqueue.h"
#include "runtime/core/schedule.h"
#include "runtime/events/log.h"
#include "runtime/threads/guarded.h"
#include "runtime/threads/helperpool.h"

namespace Steward::Private {

// A machine behind its lock, as the parts of an engine share it. None of them sees another through
// it. The same lock guards each part's own state, so a function that takes a Transaction, or says
// so, is called under it.
//
// No thread owns the machine. A thread that has news opens a Transaction. Users' code never runs
// under the lock, so no thread can hold up another through it.
class SharedMachine : public std::enable_shared_from_this<SharedMachine>
{
public:
    using Access = Guarded<Machine>::Access;

    SharedMachine(GroupSpec spec, std::unique_ptr<Schedule> schedule);
    virtual ~SharedMachine() = default;
    Q_DISABLE_COPY_MOVE(SharedMachine)

    // To read, or for a change that involves neither the machine nor a deadline.
    Access lock() const { return Access(m_machine); }
    template <class Reader>
    auto read(const Reader &reader) const
    {
        return std::invoke(reader, std::as_const(*lock()));
    }
    GroupState state() const { return read(&Machine::state); }

    // These do their own locking.
    HelperPool &helpers() const { return *m_helpers; }
    Schedule &schedule() const { return *m_schedule; }
    const std::shared_ptr<KnownPauses> &knownPauses() const { return m_knownPauses; }
    Log &log() { return m_log; }
    ReportQueue &reports() { return m_reports; }

private:
    friend class Transaction;

    virtual void beginChange(Transaction &transaction) = 0;
    virtual void applyEffects(Transaction &transaction) = 0;
    virtual void endChange(Transaction &transaction) = 0;

    const std::shared_ptr<HelperPool> m_helpers = std::make_shared<HelperPool>();
    const std::unique_ptr<Schedule> m_schedule;
    const std::shared_ptr<KnownPauses> m_knownPauses = std::make_shared<KnownPauses>();
    Log m_log;
    ReportQueue m_reports;
    mutable Guarded<Machine> m_machine;
};

} // namespace Steward::Private
