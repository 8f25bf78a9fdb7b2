// A helper for tst_exhaustion. It ignores requests to end, and takes a while to save once its input
// has been closed.

#include <chrono>
#include <csignal>
#include <iostream>
#include <limits>
#include <thread>

int main()
{
    std::signal(SIGTERM, SIG_IGN);
#ifdef SIGBREAK
    std::signal(SIGBREAK, SIG_IGN);
#endif
    std::cout << "up\n" << std::flush;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    std::cout << "saved\n";
}
