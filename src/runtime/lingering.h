#pragma once

#include <atomic>

namespace Steward::Private {

// Stands for a thread that is still at work after its controller has Stopped. While there is one,
// static destructors could pull things out from under it.
class Lingering
{
public:
    Lingering() { ++s_count; }
    ~Lingering() { --s_count; }
    Lingering(const Lingering &) = delete;
    Lingering &operator=(const Lingering &) = delete;

    static bool any() { return s_count > 0; }

private:
    static inline std::atomic<int> s_count = 0;
};

} // namespace Steward::Private
