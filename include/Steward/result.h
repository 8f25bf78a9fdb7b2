#pragma once

#include <Steward/error.h>

#include <optional>

namespace Steward {

/// What a Handle::call() came to: a value, or the error that says why there is none.
template <class T>
struct Result
{
    Error error{}; ///< Success if the call ran to its end.
    std::optional<T> value{}; ///< What the function returned; empty if there is an error.

    /// Compares both fields, if `T` can be compared.
    bool operator==(const Result &) const = default;
};

/// What a Handle::call() of a function that returns nothing, or an Error, came to.
template <>
struct Result<void>
{
    Error error{}; ///< Success if the call ran to its end, and the function gave no error.

    /// Compares the errors.
    bool operator==(const Result &) const = default;
};

} // namespace Steward
