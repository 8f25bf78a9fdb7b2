#pragma once

#include "services/payments.h"

// Has the journal and the payments take two locks in opposite orders, and so hang for good.
void deadlock(const JournalHandle &journal, const PaymentsHandle &payments);
