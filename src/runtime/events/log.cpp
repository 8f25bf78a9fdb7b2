#include "runtime/events/log.h"

#include "runtime/threads/guarded.h"
#include "runtime/threads/realtime.h"

#include <Steward/detail/errors.h>
#include <Steward/servicegroup.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

Q_LOGGING_CATEGORY(lcController, "steward.controller", QtInfoMsg)
Q_LOGGING_CATEGORY(lcService, "steward.service", QtInfoMsg)

namespace {

constexpr int ServiceBurst = 5;
constexpr Duration ServicePeriod = std::chrono::minutes(1);
constexpr int EngineBurst = 100;
constexpr Duration EnginePeriod = std::chrono::seconds(1);
constexpr std::size_t MostLinesWaiting = 100'000;
constexpr Duration TimeForLastLines{2'000};
constexpr Duration SlowestHandler{5'000};

// Names and messages are quoted, so that they cannot pass for lines of their own.
void warn(const QString &service, const QString &what, const Error &error, const QString &remark)
{
    qCWarning(lcService).nospace()
        << Detail::shortened(service) << ' ' << qUtf8Printable(what) << ": "
        << Detail::shortened(error.message()) << qUtf8Printable(remark);
}

QString indented(const QStringList &frames)
{
    QString lines;
    for (const QString &frame : frames)
        lines += u"\n    "_s + frame;
    return lines;
}

QString describe(const ServiceEvent &event)
{
    switch (event.kind) {
    case ServiceEvent::Kind::Retrying:
        return u"failed; restart %1 follows in %2 ms"_s.arg(event.restarts)
            .arg(event.retryIn.count());
    case ServiceEvent::Kind::UnableToStart:
        return u"is unable to start"_s;
    case ServiceEvent::Kind::Failed:
        break;
    }
    return u"failed for good"_s;
}

} // namespace

Error logRefusal(Error result)
{
    Q_ASSERT(!GuardedLocks::areHeld());
    if (result)
        qCWarning(lcController) << "Refused:" << Detail::shortened(result.message());
    return result;
}

bool Allowance::take(Instant now, int burst, Duration period)
{
    const Instant spentUntil = std::max(m_spentUntil, now) + period;
    if (spentUntil > now + burst * period)
        return false;
    m_spentUntil = spentUntil;
    return true;
}

void Log::note(const Tell::Changed &change)
{
    if (lcService().isDebugEnabled())
        add([info = *change.info] {
            qCDebug(lcService).noquote() << Detail::shortened(QDebug::toString(info));
        });
}

void Log::note(const Tell::StateChanged &change, const Outcome &trigger)
{
    if (!lcController().isDebugEnabled())
        return;
    add([state = ServiceGroup::State(change.state), trigger] {
        if (state == ServiceGroup::State::Stopping)
            qCDebug(lcController).noquote()
                << state << "for" << Detail::shortened(QDebug::toString(trigger));
        else
            qCDebug(lcController) << state;
    });
}

void Log::note(const Tell::Warning &warning, LogShare &share, Instant now)
{
    if (!lcService().isWarningEnabled())
        return;
    if (const auto remark = admit(share, now)) {
        add([this, warning, remark, withStack = share.takeStackOf(warning.error)] {
            warn(warning.name, warning.what, warning.error, *remark);
            if (withStack)
                warnOfStack(warning.name, warning.error);
        });
    }
}

bool Log::note(const Tell::Failed &failure, LogShare &share, Instant now)
{
    if (!lcService().isWarningEnabled())
        return false;
    const bool mayRepeat = failure.event.kind == ServiceEvent::Kind::Retrying;
    // The failure that brings the stack comes only once, so it is never left out.
    const bool withStack = share.takeStackOf(failure.event.error);
    const std::optional<QString> remark = mayRepeat && !withStack ? admit(share, now) : QString();
    if (remark) {
        add([this, event = failure.event, remark, withStack] {
            warn(event.service, describe(event), event.error, *remark);
            if (withStack)
                warnOfStack(event.service, event.error);
        });
    }
    return remark.has_value();
}

void Log::note(const Tell::Trouble &trouble, LogShare *share, Instant now)
{
    if (!lcService().isWarningEnabled())
        return;
    const bool withStack =
        share ? share->takeStackOf(trouble.error) : Detail::hasStack(trouble.error);
    if (const auto remark = share && !withStack ? admit(*share, now) : QString()) {
        add([this, trouble, remark, withStack] {
            warn(trouble.name, u"ended badly"_s, trouble.error, *remark);
            if (withStack)
                warnOfStack(trouble.name, trouble.error);
        });
    }
}

void Log::noteHealth(const QString &name, const CheckResult &health, LogShare &share, Instant now)
{
    const bool isUnhealthy = health.health == Health::Unhealthy;
    const bool hasChanged = share.markUnhealthy(isUnhealthy);
    if (hasChanged && isUnhealthy && lcService().isWarningEnabled()) {
        if (const auto remark = admit(share, now)) {
            share.oweRecovery();
            add([name, health, remark] {
                warn(name, u"is unhealthy"_s, Error(health.message), *remark);
            });
        }
    } else if (health.health == Health::Ok && share.takeRecovery()) {
        add([name] { qCInfo(lcService) << Detail::shortened(name) << "has recovered"; });
    } else if (hasChanged && !isUnhealthy && share.owesRecovery()) {
        add([name, health] {
            qCInfo(lcService) << Detail::shortened(name)
                              << "has recovered in part:" << Detail::shortened(health.message);
        });
    }
}

void Log::note(const News::Hang &hang)
{
    add([hang] {
        qCWarning(lcService).nospace() << Detail::shortened(hang.service)
                                       << " is hung in:" << qUtf8Printable(indented(hang.stack));
    });
}

void Log::note(const News::Request &request)
{
    add([request] {
        qCInfo(lcController).nospace()
            << Detail::shortened(request.service) << ": " << Detail::shortened(request.message);
    });
}

bool LogShare::takeStackOf(const Error &error)
{
    return Detail::hasStack(error) && !std::exchange(m_stackTaken, true);
}

std::optional<QString> LogShare::admit(Instant now, Allowance *common)
{
    if (!m_allowance.take(now, ServiceBurst, ServicePeriod)
        || (common && !common->take(now, EngineBurst, EnginePeriod))) {
        ++m_omitted;
        return std::nullopt;
    }
    const qint64 omitted = std::exchange(m_omitted, 0);
    return omitted > 0 ? u" (%1 more were not logged)"_s.arg(omitted) : QString();
}

std::optional<QString> Log::admit(LogShare &share, Instant now)
{
    const std::lock_guard lock(m_mutex);
    return share.admit(now, &m_allowance);
}

void Log::add(Closure line)
{
    const std::lock_guard lock(m_mutex);
    if (m_lines.size() < MostLinesWaiting)
        m_lines.push_back(std::move(line));
    else
        ++m_dropped;
    if (!std::exchange(m_writing, true))
        m_needsWriter = true;
    limitWriter();
}

// A message of its own, so that the failure is in the log before the slow search for names begins.
void Log::warnOfStack(const QString &service, const Error &error) const
{
    const QString lines = indented(error.stack());
    if (m_isSilent) // the process has begun to exit meanwhile
        return;
    qCWarning(lcService).nospace()
        << Detail::shortened(service)
        << (error.is(Error::Kind::Exception) ? " threw from:" : " crashed in:")
        << qUtf8Printable(lines);
}

void Log::write()
{
    std::unique_lock lock(m_mutex);
    while (!m_lines.empty()) {
        std::deque<Closure> lines;
        lines.push_back(std::move(m_lines.front()));
        m_lines.pop_front();
        if (realNow() >= m_writeUntil) {
            m_dropped += qint64(m_lines.size());
            std::ranges::move(std::exchange(m_lines, {}), std::back_inserter(lines));
        }
        const qint64 dropped = m_lines.empty() ? std::exchange(m_dropped, 0) : 0;
        lock.unlock();
        if (!m_isSilent)
            lines.front()();
        lines.clear();
        if (dropped > 0 && !m_isSilent)
            qCWarning(lcService) << dropped << "lines were lost behind a slow message handler";
        lock.lock();
    }
    m_writing = false;
    m_outstanding.reset();
    m_written.notify_all();
}

void Log::close(Instant deadline)
{
    const std::lock_guard lock(m_mutex);
    m_closed = true;
    m_writeUntil = deadline;
    limitWriter();
}

void Log::limitWriter()
{
    if (!m_closed || !m_writing || m_outstanding)
        return;
    m_writeUntil = std::max(m_writeUntil, realNow() + TimeForLastLines);
    // The line under way, and the one that says how many were lost.
    m_outstanding.emplace(writerName(), after(m_writeUntil, SlowestHandler));
}

void Log::flush(Instant deadline)
{
    std::unique_lock lock(m_mutex);
    Platform::waitUntil(m_written, lock, deadline, [this] { return !m_writing; });
}

} // namespace Steward::Private
