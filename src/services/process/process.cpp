#include "services/process/processrun.h"
#include "services/refusals.h"
#include "values/servicekind_p.h"

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

QStringView complaintAbout(const Process &process)
{
    using Platform::ProcessGroup;
    if (process.program.isEmpty())
        return u"program is empty; name the program to run";
    if (process.program.contains(u'\0') || !process.arguments.filter(u"\0"_s).isEmpty())
        return u"program and arguments cannot hold a null character";
    if (process.stopSignal != Process::NoSignal && !ProcessGroup::isSignal(process.stopSignal))
        return u"stopSignal cannot ask a program to end here; use one such as SIGTERM or SIGINT";
    if (!std::ranges::all_of(process.successCodes + process.permanentCodes,
                             ProcessGroup::isExitCode))
        return u"successCodes or permanentCodes has a code that no program can exit with; use 0 to "
               u"255";
    const auto isPermanent = [&](int code) { return process.permanentCodes.contains(code); };
    if (std::ranges::any_of(process.successCodes, isPermanent))
        return u"a code is in both successCodes and permanentCodes; remove it from one";
    return {};
}

} // namespace

Service processService(const QString &name, Process process)
{
    if (const QStringView complaint = complaintAbout(process); !complaint.isEmpty())
        return defectiveService(name, complaint);

    const bool canComplete = !process.successCodes.isEmpty();
    const auto start = [description = std::make_shared<const Process>(std::move(process))](
                           const Context &context) {
        return context.store(std::make_unique<ProcessRun>(context, description))->begin();
    };
    const auto stop = [](QDeadlineTimer deadline) {
        const Context context = Context::current();
        auto *run = context.stored<ProcessRun>();
        if (!run)
            return outOfReach(u"the process");
        context.stoppedWhen(run->stop(deadline));
        return Error();
    };
    const auto builtIn =
        std::make_shared<ServiceKindPrivate>(ServiceKindPrivate{.stopsAtOnceOnFailure = true});
    return serviceOfKind(name,
                         {.start = start, .stop = stop, .canComplete = canComplete, .d = builtIn});
}

QProcess *currentProcess()
{
    return Context::current().stored<ProcessRun>();
}

} // namespace Steward
