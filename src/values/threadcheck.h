#pragma once

#include <Steward/healthcheck.h>

namespace Steward::Private {

// The function of a check that asks one thread. If that check times out, that thread is hung.
struct ThreadCheck
{
    CheckResult operator()(const std::stop_token &token) const { return ask(token); }

    std::function<CheckResult(const std::stop_token &)> ask;
    std::function<quint64()> thread; // its Platform::ThreadId; safe under any lock
};

} // namespace Steward::Private
