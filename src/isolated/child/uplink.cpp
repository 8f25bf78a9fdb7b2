#include "isolated/child/uplink.h"

#include "api/remote.h"
#include "isolated/wire/values.h"

#include <Steward/detail/crossing.h>

#include <cstdio>

namespace Steward::Isolation {

using Detail::encoded;

namespace {

constexpr qsizetype LongestText = qsizetype(1) << 20;
constexpr Duration Moment{100};

constinit Uplink *theUplink = nullptr;

} // namespace

Uplink::Uplink(std::unique_ptr<const Link> link) : m_link(std::move(link)), m_news(m_link->news())
{
}

Uplink *Uplink::join(const QString &text)
{
    if (auto link = std::make_unique<Link>(); link->join(text)) {
        theUplink = new Uplink(std::move(link));
        qInstallMessageHandler(log);
    }
    return theUplink;
}

// The last words go to the error output, whose end becomes the cause of the failure.
void Uplink::log(QtMsgType type, const QMessageLogContext &where, const QString &text)
{
    if (type == QtFatalMsg) {
        std::fprintf(stderr, "%s\n", qPrintable(text));
        std::fflush(stderr);
        return;
    }
    theUplink->tell(
        {{Message::Kind::Log, quint32(where.line), quint32(type)},
         encoded(QByteArray(where.category ? where.category : "default"), QByteArray(where.file),
                 QByteArray(where.function), text.left(LongestText))});
}

Error Uplink::send(Message message, QStringView what)
{
    if (Error refusal = refusalOfSize(message.payload, what))
        return refusal;
    const std::lock_guard lock(m_newsMutex);
    m_news.send(std::move(message));
    while (m_news.isBehind() && !m_news.flush())
        m_link->wait(Link::Bell::ChildsWriter);
    return {};
}

void Uplink::setContext(const Context &context)
{
    const std::lock_guard lock(m_mutex);
    m_context = context;
}

Context Uplink::context()
{
    const std::lock_guard lock(m_mutex);
    return m_context;
}

void Uplink::cancel(Context::CancelReason reason, bool isSound, QDeadlineTimer deadline)
{
    std::unique_lock lock(m_mutex);
    m_deadline = deadline;
    m_isSound = isSound;
    m_cancelled.notify_all();
    lock.unlock();
    Detail::cancel(context(), reason);
}

void Uplink::waitIsOver(const Error &result, bool isCancelled)
{
    const std::lock_guard lock(m_mutex);
    m_wait.set_value({result, isCancelled});
}

// The host has waited for all the work that it knew of, or has given up on it.
void Uplink::beginStop()
{
    const std::lock_guard lock(m_mutex);
    m_lastCall = QDeadlineTimer(
        std::min<std::chrono::nanoseconds>(m_deadline.remainingTimeAsDuration() / 10, Moment));
}

Error Uplink::stopError()
{
    const std::lock_guard lock(m_mutex);
    if (m_droppedCount == 0 || m_stopError.value_or(Error()))
        return m_stopError.value_or(Error());
    return {Error::Kind::Unavailable, QStringLiteral("%1 call(s) never ran").arg(m_droppedCount)};
}

// Whoever has failed a run finds it cancelled, as on a thread.
void Uplink::fail(const Error &error)
{
    std::unique_lock lock(m_mutex);
    ++m_failures;
    if (m_isSound.value_or(false))
        m_isSound.reset();
    lock.unlock();
    if (const Context run = context(); !run.isCancelled()) {
        using Reason = Context::CancelReason;
        Detail::cancel(run, run.drainToken().stop_requested() ? Reason::Shutdown : Reason::Restart);
    }
    tell({{Message::Kind::Failed}, encoded(error)});
}

void Uplink::complete()
{
    tell({{Message::Kind::Completed}});
}

void Uplink::refreshHealth()
{
    tell({{Message::Kind::HealthChanged}});
}

void Uplink::reportProgress(const QString &text, double fraction)
{
    tell({{Message::Kind::Progress}, encoded(text.left(LongestText), fraction)});
}

void Uplink::warn(const QString &what, const Error &error)
{
    tell({{Message::Kind::Warning}, encoded(what.left(LongestText), error)});
}

Error Uplink::waitFor(const QString &service)
{
    const std::lock_guard alone(m_waitMutex);
    std::unique_lock lock(m_mutex);
    m_wait = {};
    std::future<std::pair<Error, bool>> answer = m_wait.get_future();
    lock.unlock();
    tell({{Message::Kind::WaitFor}, encoded(service.left(LongestText))});
    const auto [result, isCancelled] = answer.get();
    // So that a cancelled caller finds its run cancelled.
    if (isCancelled)
        context().sleep(Duration::max());
    return result;
}

QDeadlineTimer Uplink::stopDeadline()
{
    const std::lock_guard lock(m_mutex);
    return m_deadline;
}

// The host needs to hear of no success but the first.
void Uplink::noteRepeat(std::size_t key, Detail::RepeatNews news)
{
    std::unique_lock lock(m_mutex);
    if (news == Detail::RepeatNews::IsSet)
        m_untriedRepeats.insert(key);
    else if (news == Detail::RepeatNews::Succeeded && !m_untriedRepeats.remove(key))
        return;
    lock.unlock();
    tell({{Message::Kind::Repeat, quint32(news), 0, 0, qint64(key)}});
}

void Uplink::stopped(const Error &error)
{
    const std::lock_guard lock(m_mutex);
    m_stopError = error;
}

std::shared_ptr<void> Uplink::holdForOwnWork(std::optional<Duration> timeLimit)
{
    if (timeLimit)
        return newHold(*timeLimit);
    std::unique_lock lock(m_mutex);
    std::shared_ptr<void> hold = m_postsHold.lock();
    if (hold)
        return hold;
    lock.unlock();
    hold = newHold(Duration::max());
    lock.lock();
    m_postsHold = hold;
    return hold;
}

// Only the host knows whether an error was expected, so after one this waits for its word.
bool Uplink::admitOwnWork()
{
    std::unique_lock lock(m_mutex);
    m_cancelled.wait(lock, [this] { return m_failures == 0 || m_isSound; });
    const bool isAdmitted = m_isSound.value_or(true) && !m_lastCall.hasExpired();
    m_droppedCount += int(!isAdmitted);
    // The host's calls wait for as long as it sees earlier work finish.
    if (isAdmitted && m_nextSignOfWork.hasExpired()) {
        m_nextSignOfWork.setRemainingTime(Moment);
        lock.unlock();
        newHold(Duration::max());
    }
    return isAdmitted;
}

// A task that is destroyed after the stop was cut short, so the host is not told that it has ended.
std::shared_ptr<void> Uplink::newHold(Duration timeLimit)
{
    const quint32 number = ++m_ownWorkCount;
    tell({{Message::Kind::OwnWorkBegan, number, 0, 0, timeLimit.count()}});
    return {this, [number](Uplink *self) {
                std::unique_lock lock(self->m_mutex);
                const bool isCutShort = self->m_stopError.has_value();
                lock.unlock();
                if (!isCutShort)
                    self->tell({{Message::Kind::OwnWorkEnded, number}});
            }};
}

} // namespace Steward::Isolation
