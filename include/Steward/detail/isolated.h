#pragma once

// What IsolatedHandle's templates are made of. Nothing here is for users.
/// \cond

#include <Steward/detail/crossing.h>
#include <Steward/handle.h>

#include <QtCore/QMetaMethod>

QT_FORWARD_DECLARE_CLASS(QProcess)

namespace Steward::Detail {

// A function that a host can have its child call.
struct ChildFunction
{
    using Build = std::unique_ptr<Worker> (*)(const QByteArray &arguments);
    // The work leaves its result in `answer`.
    using Prepare = std::shared_ptr<Work> (*)(const QByteArray &arguments, QByteArray &answer);
    using Get = QByteArray (*)(const QByteArray &arguments, QObject &worker);
    using WriteSignal = QByteArray (*)(void **arguments);

    const char *signature; // from the compiler
    std::variant<Build, Prepare, Get, WriteSignal> function;
};

// Gives its number, or 0 once main() has begun.
STEWARD_ISOLATED_EXPORT quint32 enrol(const ChildFunction &function);
STEWARD_ISOLATED_EXPORT Request requestFor(quint32 function, QByteArray arguments);

// This is initialised before main() for each function that the program names. So two processes of
// one program give each the same number.
template <class Function>
inline const quint32 numberOf = enrol({Function::signature(), &Function::inChild});

template <auto Member>
struct Named
{
    static const char *signature() { return Q_FUNC_INFO; }
};

template <class R, class Class, class... Parameters>
std::tuple<std::decay_t<Parameters>...> *parametersOf(R (Class::*)(Parameters...));
template <class R, class Class, class... Parameters>
std::tuple<std::decay_t<Parameters>...> *parametersOf(R (Class::*)(Parameters...) const);
template <class R, class Class, class... Parameters>
std::tuple<std::decay_t<Parameters>...> *parametersOf(R (*)(Class &, Parameters...));

// With no arguments it is empty, as Handle::set() demands.
template <auto Member, class... Arguments>
class Method : std::tuple<Arguments...>
{
public:
    using Parameters = decltype(parametersOf(Member));

    explicit Method(Arguments... arguments) : std::tuple<Arguments...>(std::move(arguments)...) { }

    template <class W, class... Rest>
    auto operator()(W &worker, Rest &&...rest) const
        -> std::invoke_result_t<decltype(Member), W &, const Arguments &..., Rest...>
    {
        const auto call = [&](const Arguments &...first) -> decltype(auto) {
            return std::invoke(Member, worker, first..., std::forward<Rest>(rest)...);
        };
        return std::apply(call, kept());
    }

    template <template <class, auto, class...> class Function, class W, class... Rest>
    Request request(const Rest &...rest) const
    {
        return requestWith<Function, W>(Parameters(), rest...);
    }

private:
    const std::tuple<Arguments...> &kept() const { return *this; }

    // The arguments are converted here, to the types that the child reads.
    template <template <class, auto, class...> class Function, class W, class... Taken,
              class... Rest>
    Request requestWith(std::tuple<Taken...> *, const Rest &...rest) const
    {
        if constexpr (requireCrossing<Taken...>()) {
            QByteArray (*const encode)(const Taken &...) = encoded;
            const auto withRest = [&](const Arguments &...first) {
                return encode(first..., rest...);
            };
            return requestFor(numberOf<Function<W, Member, Taken...>>,
                              std::apply(withRest, kept()));
        } else {
            return {};
        }
    }
};

template <class T>
inline constexpr bool IsMethod = false;
template <auto Member, class... Arguments>
inline constexpr bool IsMethod<Method<Member, Arguments...>> = true;

template <class W, class M, class... Rest>
constexpr bool canCross()
{
    constexpr bool Fits = std::is_invocable_v<const M &, W &, const Rest &...>;
    static_assert(IsMethod<M>, "A lambda or a bare member cannot cross to a child process; give an "
                               "IsolatedHandle a Steward::method<&W::function>(arguments...)");
    static_assert(!IsMethod<M> || Fits,
                  "Steward::method<>() wants a function of W and an argument for each of its "
                  "parameters, which are values or const references");
    return IsMethod<M> && Fits;
}

// In the child: a call's answer, as Relayed reads it.
template <class Value>
struct WrittenReply
{
    template <class Answer>
    void send(const std::shared_ptr<Work> &, const Answer &answer, bool /*hasRun*/) const
    {
        if constexpr (std::is_same_v<Value, Error>)
            *bytes = encoded(answer.error);
        else if constexpr (!std::is_void_v<Value>)
            *bytes = encoded(*answer.value);
    }

    explicit WrittenReply(QByteArray *bytes) : bytes(bytes) { }

    QByteArray *bytes;
};

template <class W, class Reply, class M, class... Taken, class... ForReply>
std::shared_ptr<Work> prepared(std::tuple<Taken...> arguments, ForReply... forReply)
{
    return std::make_shared<TypedCall<W, M, Reply>>(
        Work::Terms{Work::Kind::FromHost, {}, SourceLocation::unknown()},
        std::make_from_tuple<M>(std::move(arguments)), forReply...);
}

template <class W, auto Member, class... Taken>
struct CallOf : Named<Member>
{
    static std::shared_ptr<Work> inChild(const QByteArray &arguments, QByteArray &answer)
    {
        using M = Method<Member, Taken...>;
        using Reply = WrittenReply<typename CallTypes<W, M>::Value>;
        return prepared<W, Reply, M>(decoded<Taken...>(arguments), &answer);
    }
};

template <class W, auto Member, class... Taken>
struct PostOf : Named<Member>
{
    static std::shared_ptr<Work> inChild(const QByteArray &arguments, QByteArray &)
    {
        return prepared<W, LoggedReply, Method<Member, Taken...>>(decoded<Taken...>(arguments));
    }
};

template <class W, auto Member, class... Taken>
struct GetterOf : Named<Member>
{
    static QByteArray inChild(const QByteArray &arguments, QObject &worker)
    {
        const auto get =
            std::make_from_tuple<Method<Member, Taken...>>(decoded<Taken...>(arguments));
        return encoded(get(static_cast<W &>(worker)));
    }
};

template <class... Arguments>
struct SignalOf
{
    static const char *signature() { return Q_FUNC_INFO; }
    static QByteArray inChild(void **arguments)
    {
        return [=]<std::size_t... Index>(std::index_sequence<Index...>)
        {
            return encoded(*static_cast<const Arguments *>(arguments[Index + 1])...);
        }
        (std::index_sequence_for<Arguments...>());
    }
};

template <class T>
using Stored = std::conditional_t<std::is_same_v<T, const char *>, QString, T>;

template <class W, class... Arguments>
class Factory
{
    static_assert(std::is_constructible_v<W, const Arguments &...>,
                  "Steward::factory<W>() wants the arguments of a constructor of W, and passes a "
                  "string literal as a QString");

public:
    explicit Factory(Arguments... arguments) : m_arguments(std::move(arguments)...) { }

    std::unique_ptr<W> operator()() const
    {
        return std::apply([](const Arguments &...all) { return std::make_unique<W>(all...); },
                          m_arguments);
    }

    Request request() const
    {
        requireCrossing<Arguments...>();
        const auto encode = [](const Arguments &...all) { return encoded(all...); };
        return requestFor(numberOf<Factory>, std::apply(encode, m_arguments));
    }

    static const char *signature() { return Q_FUNC_INFO; }
    static std::unique_ptr<Worker> inChild(const QByteArray &arguments)
    {
        return std::make_from_tuple<Factory>(decoded<Arguments...>(arguments))();
    }

private:
    std::tuple<Arguments...> m_arguments;
};

// What follows is for the host, where a Worker of Steward's stands in for the child's.

STEWARD_ISOLATED_EXPORT const QByteArray &answerAt(const Worker &standIn);

// A call as the host has it. It is invoked once the child has answered.
template <class Value>
struct Relayed : Request
{
    Value operator()([[maybe_unused]] const Worker &standIn) const
    {
        if constexpr (!std::is_void_v<Value>)
            return std::get<0>(decoded<Value>(answerAt(standIn)));
    }
};

// A signal of the child's, which counts toward a backlog until it has been delivered.
class BacklogShare
{
public:
    using Backlog = std::atomic<qsizetype>;

    BacklogShare(std::shared_ptr<Backlog> backlog, qsizetype bytes)
        : m_backlog(std::move(backlog)),
          m_bytes(bytes)
    {
        *m_backlog += m_bytes;
    }
    BacklogShare(BacklogShare &&) noexcept = default;
    BacklogShare &operator=(BacklogShare &&) = delete;
    ~BacklogShare()
    {
        if (m_backlog)
            *m_backlog -= m_bytes;
    }

private:
    std::shared_ptr<Backlog> m_backlog;
    qsizetype m_bytes;
};

using ReadSignal = std::shared_ptr<Delivery> (*)(const QByteArray &, BacklogShare);
STEWARD_ISOLATED_EXPORT Tap tapOfChild(quint32 write, const QMetaMethod &signal, ReadSignal read);

struct RelayedTap
{
    template <class W, class Slot, class Signal, class... Arguments>
    static Tap of(Signal signal, std::type_identity<std::tuple<Arguments...>>)
    {
        requireCrossing<Arguments...>();
        return tapOfChild(numberOf<SignalOf<Arguments...>>, QMetaMethod::fromSignal(signal),
                          read<Slot, Arguments...>);
    }

    template <class Slot, class... Arguments>
    static std::shared_ptr<Delivery> read(const QByteArray &bytes, BacklogShare share)
    {
        using Counted = std::pair<BacklogShare, SignalDelivery<Slot, Arguments...>>;
        const auto counted = std::make_shared<Counted>(std::piecewise_construct,
                                                       std::forward_as_tuple(std::move(share)),
                                                       decoded<Arguments...>(bytes));
        return {counted, &counted->second};
    }
};

struct IsolatedWorker
{
    const std::type_info *type;
    const QMetaObject *metaObject;
    Request factory;
    std::function<void(QProcess &)> configure;
};

STEWARD_ISOLATED_EXPORT Service isolatedService(const Reach &reach, const QString &name,
                                                IsolatedWorker worker);
STEWARD_ISOLATED_EXPORT void setInChild(const Reach &reach, Request setting);
STEWARD_ISOLATED_EXPORT std::shared_ptr<MirrorState>
mirrorOfChild(const Reach &reach, Request getter, const QMetaMethod &changed,
              Reading (*read)(const QByteArray &));
STEWARD_ISOLATED_EXPORT std::optional<int>
serveIsolated(int argc, char **argv, std::initializer_list<const std::type_info *> workers);

} // namespace Steward::Detail

/// \endcond
