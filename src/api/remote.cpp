#include "api/remote.h"

#include "runtime/events/channel.h"
#include "runtime/run/callbackscope.h"
#include "runtime/work/workqueue.h"
#include "runtime/work/workrunner.h"

#include <Steward/worker.h>

#include <string_view>

namespace Steward::Detail {

using namespace Private;

namespace {

// Keeps the end of the text.
template <class Character, std::size_t Size>
void put(std::array<Character, Size> &field, std::basic_string_view<Character> text)
{
    text.remove_prefix(text.size() - std::min(text.size(), Size - 1));
    field[text.copy(field.data(), text.size())] = 0;
}

// The two engines may know of different pauses, so they speak of real times.
Instant shifted(Instant allowedUntil, Instant::duration by)
{
    constexpr auto Far = std::chrono::years(100);
    return allowedUntil <= Instant() ? Instant() : std::min(allowedUntil, realNow() + Far) + by;
}

} // namespace

void delegateTo(const Context &context, RemoteWorker *remote, std::shared_ptr<TicketGate> gate,
                std::shared_ptr<const Activity> activity, std::function<QStringList()> stack)
{
    Run &run = *Run::behind(context);
    run.scope().setRemote(remote);
    run.workQueue()->offerThrough(std::move(gate));
    const auto occupation = [activity = std::move(activity), name = run.name(),
                             pauses = run.host().knownPauses()] {
        const Activity seen = *activity;
        const QString what = describe(seen, name);
        if (what.isEmpty())
            return Occupation();
        const Instant now = realNow();
        return Occupation{
            what, std::chrono::floor<Duration>(now - std::clamp(seen.since, Instant(), now)),
            shifted(seen.allowedUntil, -pauses->length())};
    };
    run.scope().mailbox()->watch().setStandIn(
        std::make_unique<ThreadWatch::StandIn>(ThreadWatch::StandIn{occupation, std::move(stack)}));
}

std::vector<std::shared_ptr<Work>> endDelegation(const Context &context)
{
    Run &run = *Run::behind(context);
    run.scope().setRemote(nullptr);
    run.scope().mailbox()->watch().setStandIn(nullptr);
    return run.workQueue()->endOffers();
}

void executeWork(const Context &context)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    WorkRunner(run->workQueue()->shared_from_this(), run).runInTurn();
}

void inTurn(const Context &context, const std::function<void()> &function)
{
    Run::behind(context)->scope().inTurn(function);
}

bool isOpen(const Context &context, WorkTicket ticket)
{
    return Run::behind(context)->workQueue()->isOfferOpen(ticket);
}

void recallWork(const Context &context)
{
    Run::behind(context)->workQueue()->recallOffers();
}

void noteRepeat(const Context &context, std::size_t key, RepeatNews news)
{
    Run &run = *Run::behind(context);
    if (news == RepeatNews::IsSet)
        run.repeatIsSet(key);
    else
        run.endTurn(key, news == RepeatNews::Failed);
}

bool isOpen(const Channel &channel)
{
    return channel.isOpen();
}

bool isRunning(const Context &context)
{
    return Run::behind(context)->isRunning();
}

bool isSound(const Context &context)
{
    Run &run = *Run::behind(context);
    return run.host().read([&](const Machine &machine) {
        return !run.hasEnded() && machine.service(run.id().service).hasSoundRun();
    });
}

std::shared_ptr<Work> begunWork(const Context &context, WorkTicket ticket)
{
    return Run::behind(context)->workQueue()->begunOffer(ticket);
}

std::shared_ptr<Work> finishWork(const Context &context, WorkTicket ticket, bool isCutShort)
{
    return Run::behind(context)->workQueue()->finishOffer(ticket, isCutShort);
}

QString describe(const Activity &activity, const QString &service)
{
    Activity seen = activity;
    seen.what.back() = 0;
    seen.file.back() = 0;
    if (seen.what.front() == 0)
        return {};
    return SourceLocation::at(seen.file.data(), seen.line).describe(seen.what.data(), service);
}

void reportToHost(const Context &context, Activity *activity)
{
    Run &run = *Run::behind(context);
    run.host().log().silence();
    run.scope().mailbox()->watch().setObserver(
        [activity, pauses = run.host().knownPauses()](const Callback &callback, Instant since) {
            put(activity->what, {callback.what.utf16(), std::size_t(callback.what.size())});
            put(activity->file, {callback.place.file()});
            activity->line = callback.place.line();
            activity->since = since;
            activity->allowedUntil = shifted(callback.allowedUntil, pauses->length());
        });
}

void drain(const Context &context)
{
    Run &run = *Run::behind(context);
    Transaction(run.host()).afterUnlock().help(run.cancellation().drainToken().fire());
}

void cancel(const Context &context, Context::CancelReason reason)
{
    Run &run = *Run::behind(context);
    Transaction transaction(run.host());
    run.cancellation().cancel(reason, transaction.afterUnlock());
}

void end(const Context &context)
{
    Run::behind(context)->report(&ServiceMachine::failed,
                                 Report{Error(QStringLiteral("its host has ended it"))});
}

void probe(const Context &context, ProbeKind kind,
           std::function<void(const CheckResult &, const Error &)> answered)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    const auto call = [run, kind, answered = std::move(answered)] {
        constexpr std::array Probes{&Worker::status, &Worker::liveness, &Worker::readiness};
        CheckResult result;
        Error thrown;
        if (Worker *worker = run->isRunning() ? run->context().stored<Worker>() : nullptr) {
            const Callback callback = Callback::ofProbe(kind);
            const CallbackScope inside(*run, callback);
            thrown = callCatching(callback, run->name(), [&] {
                result = (worker->*Probes.at(std::size_t(kind)))();
                return Error();
            });
        }
        answered(result, thrown);
    };
    // A callback that waits in an event loop of its own may be hung as well as one that blocks.
    Mailbox &mailbox = *run->scope().mailbox();
    mailbox.wake(
        mailbox.push([run, call] { run->scope().inTurn(call); }, Mailbox::Priority::Urgent));
}

} // namespace Steward::Detail
