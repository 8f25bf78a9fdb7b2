// A helper that misbehaves as its first argument says. Its first line of output is its process id.

#include "helpersystem.h"

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>
#include <thread>

namespace {

void announce()
{
    std::cout << System::processId() << std::endl;
}

void rest(int milliseconds)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

[[noreturn]] void idle()
{
    while (true)
        rest(3'600'000);
}

void awaitTermination(int signal = SIGTERM)
{
    System::holdRequestToEnd(signal);
    announce();
    System::awaitRequestToEnd();
}

// `how` is a way to treat the request to end.
int beGrandchild(const std::string &how, const std::string &file)
{
    if (how == "slow") {
        awaitTermination();
        rest(200);
        std::cerr << "saving" << std::endl;
        std::ofstream(file) << "saved";
        return 0;
    }
    if (how == "talkative") {
        awaitTermination();
        rest(50); // until the wrapper has gone
        for (int line = 0; line < 2'000; ++line)
            std::cout << std::string(99, 'x') << '\n';
        std::cout << std::flush;
        std::cerr << "farewell" << std::endl;
        return 0;
    }
    if (how == "late") {
        rest(300);
        std::ofstream(file) << "done";
        return 0;
    }
    if (how == "deaf")
        System::holdRequestToEnd(SIGTERM);
    announce();
    idle();
}

// As soon as any has come.
void copyInput(std::ostream &destination)
{
    std::string bytes(1 << 16, '\0');
    while (std::cin.peek() != EOF)
        destination.write(bytes.data(), std::cin.readsome(bytes.data(), std::ssize(bytes))).flush();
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
    const System::Arguments arguments = System::begin(argc, argv);
    const auto argument = [&](std::size_t i) { return i < arguments.size() ? arguments[i] : ""; };
    const std::string mode = argument(0);
    std::ios::sync_with_stdio(false); // or readsome() would give nothing

    if (mode == "as grandchild")
        return beGrandchild(argument(1), argument(2));
    if (mode == "obey") {
        awaitTermination();
        copyInput(std::cerr);
        return std::stoi(argument(1));
    }
    if (mode == "save") {
        awaitTermination(std::stoi(argument(1)));
        rest(std::stoi(argument(2)));
        std::ofstream(argument(3)) << "saved";
        return 128 + std::stoi(argument(1));
    }
    if (mode == "deaf")
        System::holdRequestToEnd(SIGTERM);
    if (!System::perform(arguments))
        return 1;

    if (mode == "cat") {
        copyInput(std::cout);
        return 0;
    }
    if (mode == "copy") {
        rest(std::stoi(argument(1)));
        std::ofstream file(argument(2), std::ios::binary);
        copyInput(file);
        return 0;
    }
    while (mode == "babble")
        std::cout << "yes\n";
    if (mode == "digest") {
        std::cin.ignore(std::numeric_limits<std::streamsize>::max());
        for (const std::clock_t began = std::clock(); std::clock() - began < CLOCKS_PER_SEC / 2;) {
        }
        std::cout << "digested" << std::endl;
        return 0;
    }
    if (mode == "exit" || mode == "crash" || mode == "flood") {
        flood(mode == "flood" ? std::stoi(argument(1)) : 0);
        std::cerr << "out of " << std::flush;
        rest(20);
        std::cerr << "paper" << std::endl;
        if (mode == "crash")
            System::crash();
        return mode == "exit" ? int(std::stoll(argument(1), nullptr, 0)) : 0;
    }
    if (mode == "grandchild" || mode == "orphan" || mode == "delegate")
        System::startAnother({"as grandchild", argument(1), argument(2)});
    if (mode == "delegate")
        return 0;
    if (mode == "orphan")
        return std::cin.get();
    if (mode == "echo") {
        for (std::size_t i = 1; i < arguments.size(); ++i)
            std::cout << '[' << arguments[i] << ']';
        for (const char *name : {"NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC", "KEPT", "ADDED"})
            std::cout << (std::getenv(name) ? name : "") << ';';
        std::cout << std::endl;
    }
    idle();
}
