#pragma once

#include <Steward/service.h>

#include <QtCore/QObject>

namespace Steward {

class WorkerPrivate;

/// A service written as a QObject with slots. Each run gets a fresh one.
///
/// A Worker is built, called and deleted on the service's thread, so it needs no lock, and can own
/// timers and sockets. Reach it from other threads through a Handle.
///
/// Give QObject members `this` as their parent. Steward disconnects a Worker's children from it
/// before deleting it, so that their last signals cannot reach a half-destroyed Worker.
class STEWARD_CORE_EXPORT Worker : public QObject
{
    Q_OBJECT

public:
    /// Steward gives the Worker its parent.
    Worker();
    ~Worker() override;

    /// Sets up and returns. After success the Worker lives on in its thread's event loop. By
    /// default it succeeds.
    virtual Error start(Context context);
    /// Called once if start() succeeded, after the calls already queued. By default it succeeds.
    virtual Error stop(QDeadlineTimer deadline);

    /// How the Worker is doing. By default Ok, which shows that its event loop answers.
    virtual CheckResult status();
    /// Whether the Worker is working, or may still recover. By default status().
    virtual CheckResult liveness();
    /// Whether the Worker can take work. By default status().
    virtual CheckResult readiness();

    /// Destroys its tasks before `deleteLater()` takes effect.
    bool event(QEvent *event) override;

protected:
    /// The context that start() is given. Inert in the constructor.
    Context context() const;

private:
    friend class WorkerPrivate;
    std::unique_ptr<WorkerPrivate> d;
};

/// A service that calls \a factory on its thread for each run, and then starts, probes and stops
/// the Worker that it returns. Safe on any thread.
///
/// The run fails if the factory throws or returns null, or if your code deletes the Worker.
///
/// Set the other fields of the result as for any Service. If you set `start`, it is called before
/// the factory. If you set `stop`, it is called after Worker::stop(). A `run` callback is refused.
STEWARD_CORE_EXPORT Service workerService(const QString &name,
                                          std::function<std::unique_ptr<Worker>()> factory);

/// \cond
template <class F>
requires(!std::is_convertible_v<F, std::function<std::unique_ptr<Worker>()>>) //
    Service workerService(const QString &, F)
{
    static_assert(!sizeof(F),
                  "Steward::workerService() wants a factory that takes no arguments and "
                  "returns a std::unique_ptr to a subclass of Steward::Worker");
    return {};
}
/// \endcond

} // namespace Steward
