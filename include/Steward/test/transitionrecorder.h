#pragma once

#include <Steward/enums.h>
#include <Steward/serviceevent.h>
#include <Steward/test/global.h>

#include <QtTest/QTest>

#include <memory>

namespace Steward {

class ServiceGroup;

namespace Test {

class TransitionRecorderPrivate;

/// Records the states that services move through, and their failures, as the signals arrive.
///
/// Use it on the thread that made it, and make it before `start()`. It may outlive its source.
/// Compare it with STEWARD_COMPARE_STATES() or STEWARD_TRY_COMPARE_STATES().
class STEWARD_TEST_EXPORT TransitionRecorder
{
public:
    /// Records the services of a controller, or the children of a supervisor.
    explicit TransitionRecorder(const ServiceGroup &group);
    ~TransitionRecorder();
    Q_DISABLE_COPY_MOVE(TransitionRecorder)

    /// The states that \a service has entered, in order. The first is usually Starting. It is
    /// Waiting if its dependencies are not ready. The state in which it was added, Pending or Off,
    /// is not listed.
    QList<ServiceState> states(const QString &service) const;
    /// The failures of \a service, in order.
    QList<ServiceEvent> failures(const QString &service) const;

    /// Empty if states() equals \a expected. Otherwise a text that shows both lists side by side,
    /// around the first difference. It also reports a name that the group has never had.
    QString difference(const QString &service, const QList<ServiceState> &expected) const;
    /// Like difference(), but first waits up to \a timeout for missing states, and processes events
    /// meanwhile. It stops waiting as soon as a recorded state differs from \a expected.
    QString awaitStates(const QString &service, const QList<ServiceState> &expected,
                        Duration timeout = Duration(5'000)) const;

    /// Forgets what has been recorded, and goes on recording.
    void clear();

private:
    std::unique_ptr<TransitionRecorderPrivate> d;
};

} // namespace Test
} // namespace Steward

/// \cond
#define STEWARD_VERIFY_STATES(function, recorder, service, ...)                                    \
    do {                                                                                           \
        using enum Steward::ServiceState;                                                          \
        const QString stewardDifference = (recorder).function(service, {__VA_ARGS__});             \
        if (!QTest::qVerify(stewardDifference.isEmpty(), "the states of " #service,                \
                            qUtf8Printable(stewardDifference), __FILE__, __LINE__))                \
            return;                                                                                \
    } while (false)
/// \endcond

/// Fails the test, and prints the difference, unless \a service has entered exactly these states:
/// `STEWARD_COMPARE_STATES(recorder, "scanner", Starting, Backoff)`.
#define STEWARD_COMPARE_STATES(recorder, service, ...)                                             \
    STEWARD_VERIFY_STATES(difference, recorder, service, __VA_ARGS__)

/// As STEWARD_COMPARE_STATES(), but processes events for up to 5 s while states are still missing.
#define STEWARD_TRY_COMPARE_STATES(recorder, service, ...)                                         \
    STEWARD_VERIFY_STATES(awaitStates, recorder, service, __VA_ARGS__)
