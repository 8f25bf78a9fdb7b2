#pragma once

#include "machine/work.h"
#include "values/probekind.h"

#include <Steward/context.h>
#include <Steward/healthreport.h>
#include <Steward/outcome.h>
#include <Steward/serviceevent.h>
#include <Steward/serviceinfo.h>

#include <memory>
#include <variant>

namespace Steward::Private {

using ServiceId = quint64; // from 1, in the order of adding
using CheckId = std::size_t; // from 0, in the order of adding
using Ticket = quint64; // one call of refreshHealth(), from 1
using RepeatKey = std::size_t; // a function given to every(), in each run of its service

// Results carry the run that they belong to, so that stale ones can be ignored.
struct RunId
{
    ServiceId service = 0;
    quint64 number = 0;
    bool operator==(const RunId &) const = default;
};

// ServiceGroup::State, value for value.
enum class GroupState { NeverStarted, Running, UnableToStart, Stopping, Stopped };

// What the machine asks of the runtime. The comments name the event that must answer.
namespace Do {
// clang-format off
struct Install { ServiceId service; QString name; }; // one that add() has accepted joins now
struct Discard { QString name; }; // or never will
struct Launch { RunId run; }; // started() or launchFailed(), then runReturned() if there is a `run`
struct Admit { RunId run; }; // it started cleanly
struct Drain { RunId run; };
struct Leave { RunId run; }; // it will be cancelled once its dependants have ended
struct Cancel { RunId run; Context::CancelReason reason; };
struct Stop { RunId run; Instant stopBy; Instant abandonAt; }; // stopReturned()
struct CleanUp { RunId run; }; // cleanedUp()
struct Poll { RunId run; ProbeKind probe; }; // probeAnswered()
struct SteerWork { ServiceId service; WorkOrder order; }; // workChanged()
struct DropWork { ServiceId service; }; // no run will take the work that waits
struct EndThread { ServiceId service; }; // threadEnded()
struct Abandon { ServiceId service; };
struct RunCheck { CheckId check; }; // checkAnswered()
struct CancelCheck { CheckId check; };
// clang-format on
} // namespace Do

// What the machine has to tell.
namespace Tell {
// clang-format off
// A ServiceInfo is large, and would make every effect and every waiting signal as large.
struct Added { std::shared_ptr<ServiceInfo> info; };
struct Changed { std::shared_ptr<ServiceInfo> info; bool isProgress = false; }; // and nothing else
struct Failed { ServiceId service; ServiceEvent event; };
struct Trouble { ServiceId service; QString name; Error error; }; // while it was ending
struct Warning { ServiceId service; QString name; QString what; Error error; }; // for the log alone
struct Hung { RunId run; }; // once for each hang
struct CheckHung { CheckId check; };
struct AvailabilityChanged { ServiceId service; }; // what waitFor() would give for it
struct Detached { ServiceId service; Error result; };
struct SwitchedOff { ServiceId service; Error result; };
struct Removed { ServiceId service; QString name; };
struct StateChanged { GroupState state; };
struct CheckChanged { CheckId check; HealthEntry entry; };
struct HealthChanged { };
struct HealthAtStop { HealthReport status, liveness, readiness; }; // just before Stopping
struct Refreshed { Ticket upTo; };
struct Stopped { Outcome outcome; };
// clang-format on
} // namespace Tell

using Effect =
    std::variant<Do::Install, Do::Discard, Do::Launch, Do::Admit, Do::Drain, Do::Leave, Do::Cancel,
                 Do::Stop, Do::CleanUp, Do::Poll, Do::SteerWork, Do::DropWork, Do::EndThread,
                 Do::Abandon, Do::RunCheck, Do::CancelCheck, Tell::Added, Tell::Changed,
                 Tell::Failed, Tell::Trouble, Tell::Warning, Tell::Hung, Tell::CheckHung,
                 Tell::AvailabilityChanged, Tell::Detached, Tell::SwitchedOff, Tell::Removed,
                 Tell::StateChanged, Tell::CheckChanged, Tell::HealthChanged, Tell::HealthAtStop,
                 Tell::Refreshed, Tell::Stopped>;

} // namespace Steward::Private
