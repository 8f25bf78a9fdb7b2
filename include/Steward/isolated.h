#pragma once

#include <Steward/detail/isolated.h>

namespace Steward {

/// The most bytes that the arguments of a call, a result or a signal may take as a QDataStream
/// writes them. A larger call is Unavailable at once.
inline constexpr qsizetype MaxIsolatedMessageSize = qsizetype(128) << 20;

/// A call of \a Member with these \a arguments, which an IsolatedHandle can send to its child
/// process. A Handle takes it too, wherever it takes a function.
///
/// `Member` is a member function of the Worker, or a function that takes the Worker first. Leave
/// out the last arguments where `post()`, `set()` or `connectFrom()` supplies them.
template <auto Member, class... Arguments>
auto method(Arguments... arguments)
{
    return Detail::Method<Member, Arguments...>(std::move(arguments)...);
}

/// A factory that constructs a `W` from these \a arguments, for the `service()` of an
/// IsolatedHandle or of a Handle. A string literal is passed as a QString.
template <class W, class... Arguments>
auto factory(Arguments... arguments)
{
    return Detail::Factory<W, Detail::Stored<Arguments>...>(
        Detail::Stored<Arguments>(std::move(arguments))...);
}

/// Call this first in `main()`, and name each Worker that has an IsolatedHandle. In a child process
/// it runs the Worker, and gives the exit code for you to return. Otherwise it gives nothing.
///
/// Without this call, or if it comes after the application object was made, the isolated services
/// fail with a Permanent error that says so.
template <class... W>
[[nodiscard("in a child process, return this from main()")]] std::optional<int>
serveIsolated(int &argc, char **argv)
{
    return Detail::serveIsolated(argc, argv, {&typeid(W)...});
}

/// A Handle whose Worker runs in a child process, so that your program survives its crash, and its
/// hang is killed. The Worker's class is the same. Link `Steward::Isolated`, call serveIsolated(),
/// and see docs/isolation.md.
///
/// Each function is as Handle's of the same name, and is safe on any thread. In place of a function
/// it takes a method(). QDataStream has to be able to write and read all arguments and results.
template <class W>
class IsolatedHandle
{
    static_assert(std::is_base_of_v<Worker, W>,
                  "Steward::IsolatedHandle<W> wants W to be a subclass of Steward::Worker");

public:
    /// Called in the host, on the service's thread, with each run's QProcess before it is started.
    /// Set the environment or the directory there, or connect what reads the output.
    using Configure = std::function<void(QProcess &)>;

    /// A service that starts a child process for each run, in which the \a factory builds the
    /// Worker. Set its other fields as for any Service; the callbacks that you set are called in
    /// the host. A `run` callback or a `thread` is refused.
    template <class... Arguments>
    Service service(const QString &name, const Detail::Factory<W, Arguments...> &factory,
                    Configure configure = {}) const
    {
        return Detail::isolatedService(
            m_handle.m_reach, name,
            {&typeid(W), &W::staticMetaObject, factory.request(), std::move(configure)});
    }

    /// The same for a W that is default-constructed.
    Service service(const QString &name, Configure configure = {}) const
    {
        static_assert(std::is_default_constructible_v<W>,
                      "Steward::IsolatedHandle<W>::service() wants a "
                      "Steward::factory<W>(arguments...), as W's constructor has parameters");
        return service(name, Steward::factory<W>(), std::move(configure));
    }

    /// \cond
    template <class F>
    requires std::is_invocable_v<F &> //
        Service service(const QString &, F, const Configure & = {})
    const
    {
        static_assert(!sizeof(F),
                      "A lambda cannot cross to a child process; give "
                      "IsolatedHandle<W>::service() a Steward::factory<W>(arguments...)");
        return {};
    }
    /// \endcond

    /// As Handle::post(). The \a arguments follow those that the \a method has.
    template <class M, class... Arguments>
    Detail::IgnorableError post(const M &method, const Arguments &...arguments) const
    {
        if constexpr (Detail::canCross<W, M, Arguments...>()) {
            using Post = Detail::TypedCall<Worker, Detail::Relayed<void>, Detail::LoggedReply>;
            return m_handle.submit(std::make_shared<Post>(
                Detail::Work::Terms{
                    Detail::Work::Kind::Post, {}, Detail::SourceLocation::unknown()},
                Detail::Relayed<void>{method.template request<Detail::PostOf, W>(arguments...)}));
        } else {
            return {};
        }
    }

    /// As Handle::call(). If the child crashes or is killed, a call that had begun is Cancelled,
    /// and the others wait for the next run.
    template <class M>
    [[nodiscard("use post() if you need no result")]] auto
    call(const M &method, std::optional<Duration> timeout = {}) const
    {
        return m_handle.call(relayed(method), timeout);
    }

    /// The same with a receiver.
    template <class M, class Then>
    void call(const M &method, QObject *receiver, Then then,
              std::optional<Duration> timeout = {}) const
    {
        m_handle.call(relayed(method), receiver, std::move(then), timeout);
    }

    /// As Handle::tryCall().
    template <class M>
    [[nodiscard("use post() if you need no result")]] auto
    tryCall(const M &method, std::optional<Duration> timeout = {}) const
    {
        return m_handle.tryCall(relayed(method), timeout);
    }

    /// The same with a receiver.
    template <class M, class Then>
    void tryCall(const M &method, QObject *receiver, Then then,
                 std::optional<Duration> timeout = {}) const
    {
        m_handle.tryCall(relayed(method), receiver, std::move(then), timeout);
    }

    /// As Handle::connect(). Only the arguments that the slot takes have to cross.
    template <class Signal, class Receiver, class Slot>
    QMetaObject::Connection connect(Signal signal, Receiver *receiver, Slot slot) const
    {
        return Detail::hearSignal<W, Detail::RelayedTap>(m_handle.m_reach, signal, receiver,
                                                         std::move(slot));
    }

    /// As Handle::connectFrom(), with `method<&W::slot>()` as the slot.
    template <class Sender, class Signal, class M>
    QMetaObject::Connection connectFrom(Sender *sender, Signal signal, M method) const
    {
        return Detail::forwardSignal<W, M>(
            sender, signal, [handle = *this, method = std::move(method)](const auto &...arguments) {
                handle.post(method, arguments...);
            });
    }

    /// As Handle::set(), with `method<&W::setGain>()` as the \a setter.
    template <class M, class T>
    void set(const M &setter, const T &value) const
    {
        if constexpr (Detail::canCross<W, M, T>()) {
            static_assert(std::is_empty_v<M>,
                          "Steward::IsolatedHandle<W>::set() wants a method<>() with no arguments; "
                          "put what it needs in the value");
            Detail::setInChild(m_handle.m_reach, setter.template request<Detail::PostOf, W>(value));
        }
    }

    /// As Handle::mirror(), with `method<&W::gain>()` as the \a getter.
    template <class M, class Signal>
    auto mirror(const M &getter, Signal changed) const
    {
        static_assert(std::is_base_of_v<typename Detail::SignalTraits<Signal>::Sender, W>,
                      "Steward::IsolatedHandle<W>::mirror() wants a getter and a signal of W");
        if constexpr (Detail::canCross<W, M>()) {
            using T = std::remove_cvref_t<std::invoke_result_t<const M &, W &>>;
            Detail::requireCrossing<T>();
            return Mirror<T>(Detail::mirrorOfChild(
                m_handle.m_reach, getter.template request<Detail::GetterOf, W>(),
                QMetaMethod::fromSignal(changed), [](const QByteArray &bytes) -> Detail::Reading {
                    return std::make_shared<T>(std::get<0>(Detail::decoded<T>(bytes)));
                }));
        }
    }

private:
    template <class M>
    static auto relayed(const M &method)
    {
        if constexpr (Detail::canCross<W, M>()) {
            using Value = typename Detail::CallTypes<W, const M>::Value;
            if constexpr (!std::is_void_v<Value>)
                Detail::requireCrossing<Value>();
            return Detail::Relayed<Value>{method.template request<Detail::CallOf, W>()};
        } else {
            return Detail::Relayed<void>{};
        }
    }

    Handle<Worker> m_handle; // of the Worker that stands in for the child's
};

} // namespace Steward
