#pragma once

#include <Steward/detail/generations.h>

namespace Steward {

/// Holds one thread-safe resource at a time, such as a connection pool, and builds a fresh one for
/// each run. Callers use it on their own threads, and never see a stale or half-built one.
///
/// Every function is safe on any thread. The service may outlive this object.
template <class R>
class Generational
{
public:
    /// How to make, end and watch the resource. All three run on the service's thread.
    struct Callbacks
    {
        /// Puts a new resource in `built`. If this returns an error, `built` is destroyed unused.
        std::function<Error(Context, std::unique_ptr<R> &built)> build{};
        /// Called when the service stops, once every use() has returned. If it fails, it is called
        /// again at intervals, until it succeeds or the controller or supervisor is Stopped. No new
        /// resource is built until then. Optional.
        std::function<Error(R &, QDeadlineTimer)> release{};
        /// The service's status probe. Optional.
        std::function<CheckResult(R &)> probe{};
    };

    /// Holds nothing until its service runs.
    explicit Generational(Callbacks callbacks) : m_callbacks(erased(std::move(callbacks))) { }

    /// The service that builds and releases the resource. Give it a restart policy, and add it
    /// once. It is refused if there is no `build`.
    Service asService(const QString &name)
    {
        return Detail::generationalService(m_generations, name, m_callbacks);
    }

    /// Calls \a function on the calling thread, and keeps the resource alive until it returns.
    ///
    /// Gives the function's result, or an Exception error if it throws. Neither fails the run. If
    /// the service is not Running, gives Unavailable and does not call the function.
    Error use(const std::function<Error(R &)> &function)
    {
        std::shared_ptr<Detail::Generations> generations = m_generations;
        return Detail::lease(*generations,
                             [&](void *resource) { return function(*static_cast<R *>(resource)); });
    }

    /// The number of the current resource, which is higher for each new one. 0 if none can be used.
    quint64 generation() const { return Detail::liveGeneration(*m_generations); }

    /// The copy shares the resource. Moving copies too, so a moved-from object stays usable.
    Generational(const Generational &) = default;
    /// Shares the resource from now on.
    Generational &operator=(const Generational &) = default;

private:
    static Detail::ResourceCallbacks erased(Callbacks typed)
    {
        Detail::ResourceCallbacks callbacks;
        if (typed.build) {
            callbacks.build = [build = std::move(typed.build)](const Context &context,
                                                               std::shared_ptr<void> &resource) {
                std::unique_ptr<R> built;
                Error error = build(context, built);
                resource = std::const_pointer_cast<std::remove_const_t<R>>(
                    std::shared_ptr<R>(std::move(built)));
                return error;
            };
        }
        if (typed.release) {
            callbacks.release = [release = std::move(typed.release)](void *resource,
                                                                     QDeadlineTimer deadline) {
                return release(*static_cast<R *>(resource), deadline);
            };
        }
        if (typed.probe) {
            callbacks.probe = [probe = std::move(typed.probe)](void *resource) {
                return probe(*static_cast<R *>(resource));
            };
        }
        return callbacks;
    }

    Detail::ResourceCallbacks m_callbacks;
    std::shared_ptr<Detail::Generations> m_generations = Detail::makeGenerations();
};

} // namespace Steward
