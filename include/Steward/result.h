#pragma once

#include <Steward/error.h>

#include <optional>

namespace Steward {

/// The result of a Handle::call(): a value, or the error that says why there is none.
template <class T>
struct Result
{
    Error error{}; ///< Success if the call ran to its end.
    std::optional<T> value{}; ///< What the function returned; empty if there is an error.

    /// Compares both fields, if `T` can be compared.
    bool operator==(const Result &) const = default;
};

/// The result of a Handle::call() whose function returns void or an Error.
template <>
struct Result<void>
{
    Error error{}; ///< Success if the call ran to its end, and the function gave no error.

    /// Compares the errors.
    bool operator==(const Result &) const = default;
};

} // namespace Steward
