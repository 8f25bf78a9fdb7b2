// Stands in for a vendor's printer driver, with the faults of one. It takes a command to a line.

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <thread>

int main()
{
    // The end of its input ends it, so that it prints all that it was sent.
    std::signal(SIGTERM, SIG_IGN);

    for (std::string command; std::cin >> command;) {
        if (std::string sale; command == "print" && std::cin >> sale) {
            std::cout << "printed " << sale << std::endl;
        } else if (command == "status") {
            std::cout << "ready" << std::endl;
        } else if (command == "crash") {
            std::cerr << "assertion failed: the print head is off its rail" << std::endl;
            std::abort();
        }
        while (command == "hang")
            std::this_thread::sleep_for(std::chrono::hours(1));
        std::cin.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
}
