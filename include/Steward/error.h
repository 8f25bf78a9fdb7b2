#pragma once

#include <Steward/global.h>

#include <QtCore/QList>
#include <QtCore/QObject>
#include <QtCore/QString>

#include <exception>
#include <memory>

namespace Steward {

struct ErrorPrivate;
// Exported here because g++ 12 cannot mix the two attribute syntaxes in one class head.
class STEWARD_CORE_EXPORT Error;

/// What went wrong and why, or success when default-constructed. Immutable, cheap to copy and safe
/// on any thread.
///
/// An error keeps at most 64 causes. A longer chain loses its middle: the newest causes and the
/// root cause stay, and a placeholder says how many were left out. is() and exception() still take
/// the dropped causes into account.
class [[nodiscard]] Error
{
    Q_GADGET
    /// False for success.
    Q_PROPERTY(bool isError READ isError CONSTANT)
    /// What sort of error it is.
    Q_PROPERTY(Kind kind READ kind CONSTANT)
    /// The text for a person to read.
    Q_PROPERTY(QString message READ message CONSTANT)
    /// The messages of the error and its causes.
    Q_PROPERTY(QStringList chain READ chain CONSTANT)

public:
    /// The sort of error, for code that reacts to it.
    enum class Kind {
        NoError,
        Failure, ///< An ordinary failure.
        Permanent, ///< A failure that is never retried, such as a wrong password.
        Exception, ///< A callback threw.
        Cancelled, ///< The work was told to end.
        Timeout,
        Unhealthy, ///< The health failure threshold was reached.
        RestartsExhausted,
        DependencyFailed, ///< The service named in Context::waitFor() has ended.
        PredecessorLive, ///< The previous run is stuck, so no new one can begin.
        Unavailable, ///< The work never ran.
        InvalidConfiguration,
        InvalidState,
    };
    Q_ENUM(Kind)

    /// Success.
    Error();
    /// An error of kind Failure.
    explicit Error(const QString &message, const Error &cause = {});
    /// An error of the given kind. Kind::NoError gives success.
    Error(Kind kind, const QString &message, const Error &cause = {});

    /// An Exception error for the exception being handled, which reads
    /// "<thrower> threw <type>: <what>". A thrown Error becomes its cause.
    /// Outside a `catch` block it gives success.
    static Error fromCurrentException(const QString &thrower);

    /// True for an error, like `std::error_code`.
    explicit operator bool() const { return isError(); }
    /// False for success.
    bool isError() const { return d != nullptr; }
    /// Whether this error, or any of its causes, is of \a kind.
    bool is(Kind kind) const;
    /// The kind of this error alone.
    Kind kind() const;
    /// The text with its causes: "restarts exhausted: port is busy".
    QString message() const;
    /// The text of this error and then of each cause, as separate items.
    QStringList chain() const;
    /// The error behind this one, or success.
    Error cause() const;
    /// The first exception kept by this error or its causes, or null.
    std::exception_ptr exception() const;
    /// Where the first exception of this error or its causes was thrown, innermost frame first.
    /// Empty if nothing was thrown, or if the program does not link `Steward::Stacks`.
    ///
    /// Any thread. It looks the names up on the calling thread, and the first look-up in a process
    /// reads the program's debug information, so prefer a thread other than the GUI's.
    QStringList stack() const;

    /// Compares kinds and texts, through all causes.
    bool operator==(const Error &other) const;

private:
    friend struct ErrorPrivate;
    std::shared_ptr<const ErrorPrivate> d;
};

/// Prints the kind and the quoted message.
STEWARD_CORE_EXPORT QDebug operator<<(QDebug debug, const Error &error);

} // namespace Steward
