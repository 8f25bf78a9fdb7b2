#pragma once

#include <stdexcept>

namespace Testing {

/// A broken rule. The message says what should have held.
struct Violation : std::logic_error
{
    using logic_error::logic_error;
};

inline void require(bool holds, const char *rule)
{
    if (!holds)
        throw Violation(rule);
}

} // namespace Testing
