// Prints the microseconds that it takes to throw and catch. Built with Steward::Stacks and without.

#include <chrono>
#include <cstdio>
#include <stdexcept>

namespace {

volatile int returns = 0; // keeps the recursion from becoming a loop

[[gnu::noinline]] void throwFromDepth(int depth)
{
    if (depth > 0)
        throwFromDepth(depth - 1);
    else if (depth == 0)
        throw std::runtime_error("out of paper");
    returns = depth;
}

} // namespace

int main()
{
    constexpr int Throws = 20'000;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < Throws; ++i) {
        try {
            throwFromDepth(9);
        } catch (const std::runtime_error &) {
        }
    }
    const std::chrono::duration<double, std::micro> all = std::chrono::steady_clock::now() - start;
    std::printf("%f\n", all.count() / Throws);
}
