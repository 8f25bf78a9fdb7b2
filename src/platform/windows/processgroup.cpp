#include "platform/processgroup.h"

#include "platform/windows/endrequests.h"
#include "platform/windows/exitcodes.h"
#include "platform/windows/launchattributes.h"
#include "platform/windows/ownedhandle.h"
#include "platform/windows/processortime.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

// Windows closes the handle when this process ends, however that happens, and so kills the job. A
// crash ends a member at once, instead of keeping it alive behind a dialog.
OwnedHandle createJob()
{
    OwnedHandle job = own(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    const bool isSet = job
                       && SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation,
                                                  &limits, sizeof limits);
    return isSet ? std::move(job) : nullptr;
}

// At log-off Windows ends one process after another, from the highest level down. This one has to
// be told before its helpers, to stop them in their turn.
void endBeforeHelpers()
{
    constexpr DWORD DefaultLevel = 0x280;
    DWORD level = 0;
    DWORD flags = 0;
    if (GetProcessShutdownParameters(&level, &flags) && level == DefaultLevel)
        SetProcessShutdownParameters(DefaultLevel + 1, flags);
}

QList<DWORD> membersOf(HANDLE job)
{
    for (std::size_t room = 64;; room *= 8) {
        std::vector<ULONG_PTR> storage(room);
        auto *const list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST *>(storage.data());
        if (QueryInformationJobObject(job, JobObjectBasicProcessIdList, list,
                                      DWORD(room * sizeof(ULONG_PTR)), nullptr)) {
            const ULONG_PTR *const first = list->ProcessIdList;
            return {first, first + list->NumberOfProcessIdsInList};
        }
        if (GetLastError() != ERROR_MORE_DATA)
            return {};
    }
}

// A job may go on counting a process that has ended, for as long as anybody has a handle of it.
bool isRunning(DWORD id)
{
    const OwnedHandle process = own(OpenProcess(SYNCHRONIZE, FALSE, id));
    return process ? WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT
                   : GetLastError() == ERROR_ACCESS_DENIED;
}

// A member may start another and end, between the listing and the look at it.
bool hasRunningMember(HANDLE job)
{
    QList<DWORD> ended;
    for (QList<DWORD> members = membersOf(job); members != ended; members = membersOf(job)) {
        if (std::ranges::any_of(members, isRunning))
            return true;
        ended = members;
    }
    return false;
}

} // namespace

struct ProcessGroup::Private
{
    bool isEmpty() const { return !job || !hasRunningMember(job.get()); }

    std::atomic<bool> isGroup = false; // one that a console event can be aimed at

    std::mutex mutex; // guards everything below
    OwnedHandle job;
    OwnedHandle leader; // keeps its id, which names the group, from going to another process
    EndRequests requests;
    bool killed = false;
};

bool ProcessGroup::isSignal(int number)
{
    return number == SIGTERM || number == SIGINT || number == SIGBREAK;
}

bool ProcessGroup::isExitCode(int)
{
    return true;
}

// A crash is a code like any other here. QProcess can only guess, and takes an HRESULT for one.
bool ProcessGroup::isExit(End)
{
    return true;
}

bool ProcessGroup::isObedient(End end, int signal)
{
    return end.code == 0 || DWORD(end.code) == STATUS_CONTROL_C_EXIT
           || end.code == SignalExitBase + signal || end.code == SignalExitBase + SIGBREAK;
}

QString ProcessGroup::describe(End end)
{
    return describeExitCode(quint32(end.code));
}

std::shared_ptr<void> ProcessGroup::keepReady()
{
    return nullptr;
}

ProcessGroup::ProcessGroup() : d(std::make_unique<Private>()) { }

ProcessGroup::~ProcessGroup() = default;

Error ProcessGroup::launch(QProcess &process)
{
    endBeforeHelpers();
    // A helper that lacks a DLL would wait behind the loader's dialog, unless it inherits this.
    SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS);
    std::unique_lock lock(d->mutex);
    d->job = createJob();
    if (!d->job)
        return {Error::Kind::Unavailable, u"it could have no job object"_s,
                Error(qt_error_string())};
    LaunchAttributes attributes(d->job.get());
    lock.unlock();

    bool isInJob = true;
    std::wstring noCommand;
    const QProcess::CreateProcessArgumentModifier users = process.createProcessArgumentsModifier();
    process.setCreateProcessArgumentsModifier([&](QProcess::CreateProcessArguments *arguments) {
        // Ctrl+Break can be sent only to this process's console or, if it has none, to any other.
        arguments->flags &= ~DWORD(CREATE_NO_WINDOW | CREATE_DEFAULT_ERROR_MODE);
        arguments->flags |= EndRequests::hasConsole() ? 0 : CREATE_NO_WINDOW;
        if (users)
            users(arguments);
        arguments->flags |= CREATE_NEW_PROCESS_GROUP;
        d->isGroup = !(arguments->flags & CREATE_NEW_CONSOLE); // which cancels the other flag
        isInJob = attributes.addTo(*arguments);
        if (!isInJob) { // the only way to call the launch off
            arguments->applicationName = nullptr;
            arguments->arguments = noCommand.data();
        }
    });
    // Before `started`, whose slots may see the process end.
    const QObject untilStarted;
    QObject::connect(&process, &QProcess::stateChanged, &untilStarted, [&] {
        const std::lock_guard lock(d->mutex);
        if (process.state() == QProcess::Running) {
            d->leader = own(
                OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, DWORD(process.processId())));
        }
    });
    process.start();
    process.setCreateProcessArgumentsModifier(users);

    if (isInJob)
        return {};
    return {Error::Kind::InvalidConfiguration,
            u"its attribute list has no room for Steward's job; make a new list for each run, with "
            u"room for two more attributes"_s};
}

std::chrono::nanoseconds ProcessGroup::processorTime()
{
    const std::lock_guard lock(d->mutex);
    return d->leader ? processorTimeOf(d->leader.get()) : std::chrono::nanoseconds();
}

// Nothing but a debugger suspends a process here.
void ProcessGroup::resume() { }

void ProcessGroup::askToEnd(int)
{
    const std::lock_guard lock(d->mutex);
    const QList<DWORD> members = d->job ? membersOf(d->job.get()) : QList<DWORD>();
    // The id 0 would stand for every process of the console.
    const DWORD group = d->isGroup && d->leader ? GetProcessId(d->leader.get()) : 0;
    // A console that closes while this process has joined it would take this process with it.
    d->requests.closeWindows(members, group == 0 ? EndRequests::Consoles::Closed
                                                 : EndRequests::Consoles::LeftOpen);
    if (group != 0)
        d->requests.sendBreak(group, members);
}

void ProcessGroup::kill()
{
    const std::lock_guard lock(d->mutex);
    if (d->isEmpty())
        return;
    d->killed = true;
    TerminateJobObject(d->job.get(), KilledCode);
}

bool ProcessGroup::wasKilled()
{
    const std::lock_guard lock(d->mutex);
    return d->killed;
}

bool ProcessGroup::isEmpty()
{
    const std::lock_guard lock(d->mutex);
    return d->isEmpty();
}

// A job is known by its handle, which cannot go to another.
void ProcessGroup::forgetIfGone() { }

} // namespace Steward::Platform
