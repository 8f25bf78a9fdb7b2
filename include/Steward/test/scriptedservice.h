#pragma once

#include <Steward/service.h>
#include <Steward/test/global.h>

#include <memory>

namespace Steward::Test {

class ScriptedServicePrivate;

/// A stand-in for a service, which fails, hangs or turns unhealthy when the test says so.
///
/// Until then it starts, reports Ok and stops. Every function is safe on any thread, before and
/// after the controller's start. It may be destroyed before the controller.
class STEWARD_TEST_EXPORT ScriptedService
{
public:
    /// Where the service can hang.
    enum class Step { Start, Status, Stop };

    /// A service that behaves well.
    ScriptedService();
    /// Calls release().
    ~ScriptedService();
    Q_DISABLE_COPY_MOVE(ScriptedService)

    /// The service to add or attach. Set its policy and timeouts as for any other.
    Service service(const QString &name) const;

    /// Makes the next \a count starts fail with \a error, or every start if \a count is
    /// RestartPolicy::Unlimited. It replaces an earlier call, so 0 lets the service start again.
    void failStarts(int count, const Error &error = Error(QStringLiteral("scripted failure")));
    /// Fails the current run. Returns false, and does nothing, unless the service is Running.
    bool fail(const Error &error = Error(QStringLiteral("scripted failure")));
    /// What `stop` returns from now on.
    void setStopResult(const Error &error);
    /// What the status probe answers from now on. The reports show it at once, and a threshold
    /// counts it at each `probeInterval`.
    void setStatus(const CheckResult &status);
    /// Calls Context::reportProgress() for the current run, even while that hangs. Does nothing
    /// without a run.
    void reportProgress(const QString &text = {}, double fraction = -1);

    /// From now on \a step blocks the service's thread until release(), as a stuck vendor call
    /// does: it ignores cancellation and deadlines.
    void hang(Step step);
    /// Unblocks the service, and undoes every earlier hang().
    void release();

    /// Whether the service's thread is blocked in a hang.
    bool isHanging() const;
    /// How often `start` has been called.
    int startCount() const;
    /// How often `stop` has been called.
    int stopCount() const;

private:
    std::shared_ptr<ScriptedServicePrivate> d;
};

} // namespace Steward::Test
