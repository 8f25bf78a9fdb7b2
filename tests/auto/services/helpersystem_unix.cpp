#include "helpersystem.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

namespace System {

namespace {

std::string ownPath;
sigset_t held;

// One line on what the program was started with.
void describeStart()
{
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int signal = 1; signal < 32; ++signal) {
        struct sigaction action = {};
        sigaction(signal, nullptr, &action);
        if (sigismember(&blocked, signal) == 1 || action.sa_handler == SIG_IGN)
            std::cout << "signal " << signal << ' ';
    }
    for (int descriptor = 0; descriptor < 1'024; ++descriptor) {
        if (fcntl(descriptor, F_GETFD) != -1)
            std::cout << descriptor << ' ';
    }
    std::cout << (open("/dev/tty", O_RDONLY) == -1 ? "no terminal" : "terminal") << std::endl;
}

} // namespace

Arguments begin(int argc, char *argv[])
{
    const rlimit noCore{0, 0};
    setrlimit(RLIMIT_CORE, &noCore);
    ownPath = argv[0];
    return {argv + 1, argv + argc};
}

long processId()
{
    return getpid();
}

void startAnother(const Arguments &arguments)
{
    std::vector<char *> words{ownPath.data()};
    for (const std::string &argument : arguments)
        words.push_back(const_cast<char *>(argument.c_str()));
    words.push_back(nullptr);
    if (fork() == 0) {
        execv(words[0], words.data());
        _exit(EXIT_FAILURE);
    }
}

void holdRequestToEnd(int signal)
{
    sigemptyset(&held);
    sigaddset(&held, signal);
    sigprocmask(SIG_BLOCK, &held, nullptr);
}

void awaitRequestToEnd()
{
    int received = 0;
    sigwait(&held, &received);
}

void crash()
{
    std::abort();
}

bool perform(const Arguments &arguments)
{
    if (arguments[0] == "demote" && setuid(65'534) != 0)
        return false;
    std::cout << processId() << std::endl;
    if (arguments[0] == "describe") {
        describeStart();
        for (std::string line; std::getline(std::cin, line);)
            std::cout << "read " << line << std::endl;
    }
    return true;
}

} // namespace System
