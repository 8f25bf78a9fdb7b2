#pragma once

#include <Steward/service.h>

#include <QtCore/QObject>

namespace Steward {

class WorkerPrivate;

/// A service written as a QObject with slots. Each run gets a fresh one.
///
/// It is built, called and deleted on the service's thread, so it needs no lock, and its members
/// and children may be timers and sockets. Give such members `this` as their parent: the signals of
/// its children are disconnected from it before it is deleted. Reach it from other threads through
/// a Handle.
class STEWARD_CORE_EXPORT Worker : public QObject
{
    Q_OBJECT

public:
    /// Steward gives the Worker its parent.
    Worker();
    ~Worker() override;

    /// Sets up and returns. After success the Worker lives on in its thread's event loop.
    virtual Error start(Context context) = 0;
    /// Called once if start() succeeded, after the calls already queued. By default it succeeds.
    virtual Error stop(QDeadlineTimer deadline);

    /// How the Worker is doing. By default Ok, which shows that its event loop answers.
    virtual CheckResult status();
    /// Whether the process is worth keeping. By default status().
    virtual CheckResult liveness();
    /// Whether the Worker can take work. By default status().
    virtual CheckResult readiness();

protected:
    /// The context that start() is given. Inert in the constructor.
    Context context() const;

private:
    friend class WorkerPrivate;
    std::unique_ptr<WorkerPrivate> d;
};

/// A service that calls \a factory on its thread for each run, and drives the Worker it gives.
///
/// Set the other fields of the result as for any Service. A `start` that you set runs before the
/// factory, and a `stop` after Worker::stop(); `run` is refused. A factory that throws or returns
/// null fails the run, and so does deleting the Worker. Safe on any thread.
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
