// A helper that misbehaves as its first argument says. Its first line of output is its process id.

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>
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

void awaitTermination(int signal = SIGTERM)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal);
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
    if (how == "talkative") {
        awaitTermination();
        usleep(50'000); // until the wrapper has gone
        for (int line = 0; line < 2'000; ++line)
            std::cout << std::string(99, 'x') << '\n';
        std::cout << std::flush;
        std::cerr << "farewell" << std::endl;
        _exit(0);
    }
    if (how == "deaf")
        std::signal(SIGTERM, SIG_IGN);
    announce();
    idle();
}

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
    if (mode == "save") {
        awaitTermination(std::stoi(argument(2)));
        usleep(1'000 * std::stoi(argument(3)));
        std::ofstream(argument(4)) << "saved";
        return 128 + std::stoi(argument(2));
    }
    if (mode == "demote" && setuid(65'534) != 0)
        return 1;
    if (mode == "deaf")
        std::signal(SIGTERM, SIG_IGN);
    announce();

    if (mode == "digest") {
        std::cin.ignore(std::numeric_limits<std::streamsize>::max());
        for (const std::clock_t began = std::clock(); std::clock() - began < CLOCKS_PER_SEC / 2;) {
        }
        std::cout << "digested" << std::endl;
        return 0;
    }
    if (mode == "describe") {
        describeStart();
        for (std::string line; std::getline(std::cin, line);)
            std::cout << "read " << line << std::endl;
    }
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
