#include "deadlock.h"

#include <latch>
#include <mutex>

namespace {

struct Till
{
    std::mutex ledger;
    std::mutex drawer;
    std::latch badLuck{2}; // Each has its first lock before either asks for its second.
};

void balanceTheBooks(Till &till)
{
    const std::lock_guard ledger(till.ledger);
    till.badLuck.arrive_and_wait();
    const std::lock_guard drawer(till.drawer); // The journal hangs here.
}

void giveChange(Till &till)
{
    const std::lock_guard drawer(till.drawer);
    till.badLuck.arrive_and_wait();
    const std::lock_guard ledger(till.ledger); // The payments hang here.
}

} // namespace

void deadlock(const JournalHandle &journal, const PaymentsHandle &payments)
{
    const auto till = std::make_shared<Till>();
    journal.post([till](Journal &) { balanceTheBooks(*till); });
    payments.post([till](Payments &) { giveChange(*till); });
}
