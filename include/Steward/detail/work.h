#pragma once

// How work reaches a service, and its results a receiver. Nothing here is for users.
/// \cond

#include <Steward/context.h>

#include <atomic>
#include <optional>
#include <variant>

namespace Steward::Detail {

// What a child process is sent, in place of a function.
struct Request
{
    quint32 function = 0;
    QByteArray arguments{};
    quint32 setting = 0; // numbers the values of settings, so that none is applied twice
    Error refusal{};
};

// One thing that a service is asked to do, whatever its types. It is called with no lock held.
class Work
{
public:
    enum class Kind : quint8 {
        Call,
        TryCall,
        FromHost, // in a child process; the host keeps its time
        Post,
        Setting, // a post whose value is kept, so that it is no loss if it never runs
        PostToRun, // Context::post()
        Spawn,
    };

    struct Terms
    {
        Kind kind;
        std::optional<Duration> timeout;
        SourceLocation place;
    };

    // What the function has left to be waited for. The task keeps its own value.
    using Rest = std::variant<std::monostate, QFuture<void>, std::shared_ptr<Task<Error>>>;

    explicit Work(const Terms &terms) : terms(terms) { }
    virtual ~Work() = default;
    Q_DISABLE_COPY_MOVE(Work)

    bool isCall() const { return terms.kind <= Kind::TryCall; }
    bool needsWorker() const { return terms.kind <= Kind::Setting; }
    bool isSetting() const { return terms.kind == Kind::Setting; }
    bool passesToNextRun() const { return needsWorker() && terms.kind != Kind::TryCall; }

    // These three are for the service's thread.
    virtual Rest invoke(QObject *worker) = 0;
    // Once its future has finished: keeps its value. False if it has none.
    virtual bool collect() { return true; }
    // Destroys the function, which has had its turn.
    virtual void release() { }

    // The service's thread and the timeout race to answer, and only the first does. With success,
    // the caller gets the value that was kept.
    static void answer(const std::shared_ptr<Work> &work, const Error &error)
    {
        if (!work->m_isAnswered.exchange(true))
            work->send(work, error);
    }

    // Null unless it is for a child process. There invoke() only reads the child's answer.
    virtual const Request *request() const { return nullptr; }
    virtual bool isCancelled() const { return false; }
    virtual std::optional<QFuture<void>> callersFuture() { return std::nullopt; }

    const Terms terms;

private:
    virtual void send(const std::shared_ptr<Work> &self, const Error &error) = 0;

    std::atomic<bool> m_isAnswered = false;
};

// A result or a signal, on its way to a receiver's thread.
class Delivery
{
public:
    // `slot` is that of the connection, and null for a result.
    virtual void deliver(void *slot) = 0;

protected:
    ~Delivery() = default;
};

class CallRoute;
class Channel;

// A refusal is also the work's answer.
STEWARD_CORE_EXPORT Error submit(CallRoute &route, std::shared_ptr<Work> work);
STEWARD_CORE_EXPORT std::shared_ptr<Channel> channelTo(CallRoute &route, const QObject *receiver);
STEWARD_CORE_EXPORT void send(std::shared_ptr<Channel> channel, std::shared_ptr<Delivery> delivery);

} // namespace Steward::Detail

/// \endcond
