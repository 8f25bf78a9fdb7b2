#include "stacks/calls.h"
#include "stacks/crashstack.h"
#include "stacks/tracesignal.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <charconv>
#include <csignal>

namespace Steward::Stacks {

namespace {

constexpr std::array CrashSignals{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
constexpr std::size_t HandlersStackSize = 256 * 1'024;
// The crash may have left the loader locked.
constexpr unsigned MostSecondsForNotes = 2;

constinit std::span<char> crashNotes;
constinit std::array<struct sigaction, NSIG> earlierActions{};
constinit std::atomic<pid_t> watchedThread = 0;
constinit std::atomic<bool> hasCrashed = false;

int noteIfInModule(dl_phdr_info *module, std::size_t, void *call)
{
    const Address offset = *static_cast<const Address *>(call) - module->dlpi_addr;
    const auto holdsIt = [offset](const auto &segment) {
        return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
    };
    if (std::ranges::none_of(std::span(module->dlpi_phdr, module->dlpi_phnum), holdsIt))
        return 0;

    const std::string_view path = module->dlpi_name;
    constexpr std::size_t MostDigits = 2 * sizeof offset;
    if (crashNotes.size() >= MostDigits + path.size() + 2) {
        char *end = std::to_chars(crashNotes.data(), &crashNotes[MostDigits], offset, 16).ptr;
        *end++ = ' ';
        end += path.copy(end, path.size());
        *end++ = '\n';
        crashNotes = crashNotes.subspan(std::size_t(end - crashNotes.data()));
    }
    return 1;
}

void noteCrash(int number, siginfo_t *info, void *)
{
    sigaction(number, &earlierActions[std::size_t(number)], nullptr);
    if (!hasCrashed.exchange(true)) {
        alarm(MostSecondsForNotes);
        const Calls calls = Calls::interruptedBy(
            Address(__builtin_extract_return_addr(__builtin_return_address(0))));
        for (Address call : calls.addresses())
            dl_iterate_phdr(noteIfInModule, &call);
        alarm(0);
    }
    // A fault happens again by itself, with the details that a sanitizer or a core dump wants.
    if (info->si_code <= 0 || number == SIGTRAP)
        raise(number);
}

} // namespace

void watchForCrash(std::span<char> notes)
{
    // The unwinder sets itself up at its first use, which a handler could not do safely.
    Calls::from(0);
    crashNotes = notes;
    watchedThread = gettid();

    stack_t stack{};
    if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE)) {
        stack = {.ss_sp = mmap(nullptr, HandlersStackSize, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                 .ss_flags = 0,
                 .ss_size = HandlersStackSize};
        if (stack.ss_sp != MAP_FAILED)
            sigaltstack(&stack, nullptr);
    }

    struct sigaction action = {};
    action.sa_sigaction = noteCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigemptyset(&action.sa_mask);
    for (const int number : CrashSignals)
        sigaction(number, &action, &earlierActions[std::size_t(number)]);
}

QStringList stackOfWatchedThread()
{
    return TraceSignal::take() ? TraceSignal::stackOf(Platform::ThreadId(watchedThread))
                               : QStringList();
}

} // namespace Steward::Stacks
