// A helper that misbehaves as its first argument says. Its first line of output is its process id.

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

namespace {

void announce()
{
    std::cout << getpid() << std::endl;
}

[[noreturn]] void idle()
{
    while (true)
        pause();
}

void awaitTermination()
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    announce();
    int received = 0;
    sigwait(&signals, &received);
}

// The grandchild announces itself too. `how` is a way to treat SIGTERM.
void leaveGrandchild(const std::string &how, const std::string &file)
{
    if (fork() != 0)
        return;
    if (how == "slow") {
        awaitTermination();
        usleep(200'000);
        std::cerr << "saving" << std::endl;
        std::ofstream(file) << "saved";
        _exit(0);
    }
    if (how == "deaf")
        std::signal(SIGTERM, SIG_IGN);
    announce();
    idle();
}

void flood(int megabytes)
{
    const std::string megabyte(1 << 20, 'x');
    for (int i = 0; i < megabytes; ++i) {
        std::cout << megabyte << std::flush;
        std::cerr << megabyte;
    }
}

} // namespace

int main(int argc, char *argv[])
{
    const auto argument = [&](int i) { return std::string(i < argc ? argv[i] : ""); };
    const std::string mode = argument(1);
    const rlimit noCore{0, 0};
    setrlimit(RLIMIT_CORE, &noCore);

    if (mode == "obey") {
        awaitTermination();
        std::cerr << std::cin.rdbuf() << std::flush;
        return std::stoi(argument(2));
    }
    if (mode == "deaf")
        std::signal(SIGTERM, SIG_IGN);
    announce();

    if (mode == "exit" || mode == "crash" || mode == "flood") {
        flood(mode == "flood" ? std::stoi(argument(2)) : 0);
        std::cerr << "out of " << std::flush;
        usleep(20'000);
        std::cerr << "paper" << std::endl;
        if (mode == "crash")
            std::abort();
        return mode == "exit" ? std::stoi(argument(2)) : 0;
    }
    if (mode == "grandchild" || mode == "orphan")
        leaveGrandchild(argument(2), argument(3));
    if (mode == "orphan")
        return std::cin.get();
    if (mode == "echo") {
        for (int i = 2; i < argc; ++i)
            std::cout << '[' << argv[i] << ']';
        for (const char *name : {"NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC", "KEPT", "ADDED"})
            std::cout << (std::getenv(name) ? name : "") << ';';
        std::cout << std::endl;
    }
    idle();
}
