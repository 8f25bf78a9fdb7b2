#include "runtime/log.h"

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

// Names and messages are quoted, so that they cannot pass for lines of their own.
void warn(const QString &service, const QString &what, const Error &error, const QString &remark)
{
    qCWarning(lcService).nospace() << service << ' ' << qUtf8Printable(what) << ": "
                                   << error.message() << qUtf8Printable(remark);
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
    if (result)
        qCWarning(lcController) << "Refused:" << result.message();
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
        add([info = change.info] { qCDebug(lcService) << info; });
}

void Log::note(const Tell::StateChanged &change)
{
    if (lcController().isDebugEnabled())
        add([state = change.state] { qCDebug(lcController) << state; });
}

void Log::note(const Tell::Failed &failure, LogShare &share, Instant now)
{
    if (!lcService().isWarningEnabled())
        return;
    const bool mayRepeat = failure.event.kind == ServiceEvent::Kind::Retrying;
    if (const auto remark = mayRepeat ? admit(share, now) : QString()) {
        add([event = failure.event, remark] {
            warn(event.service, describe(event), event.error, *remark);
        });
    }
}

void Log::note(const Tell::Trouble &trouble, LogShare *share, Instant now)
{
    if (!lcService().isWarningEnabled())
        return;
    if (const auto remark = share ? admit(*share, now) : QString())
        add([trouble, remark] { warn(trouble.name, u"ended badly"_s, trouble.error, *remark); });
}

// Gives the remark that ends the line, or nothing if the line is to be left out.
std::optional<QString> Log::admit(LogShare &share, Instant now)
{
    if (!share.allowance.take(now, ServiceBurst, ServicePeriod)
        || !m_allowance.take(now, EngineBurst, EnginePeriod)) {
        ++share.omitted;
        return std::nullopt;
    }
    const qint64 omitted = std::exchange(share.omitted, 0);
    return omitted > 0 ? u" (%1 more were not logged)"_s.arg(omitted) : QString();
}

void Log::add(Job line)
{
    const std::lock_guard lock(m_mutex);
    if (m_lines.size() < MostLinesWaiting)
        m_lines.push_back(std::move(line));
    else
        ++m_dropped;
    m_needsWriter |= !std::exchange(m_writing, true);
}

void Log::write()
{
    std::unique_lock lock(m_mutex);
    while (!m_lines.empty()) {
        std::vector<Job> lines = std::exchange(m_lines, {});
        const qint64 dropped = std::exchange(m_dropped, 0);
        lock.unlock();
        for (const Job &line : lines)
            line();
        lines.clear();
        if (dropped > 0)
            qCWarning(lcService) << dropped << "lines were lost behind a slow message handler";
        lock.lock();
    }
    m_writing = false;
    m_written.notify_all();
}

void Log::flush(Instant deadline)
{
    std::unique_lock lock(m_mutex);
    m_written.wait_until(lock, deadline, [this] { return !m_writing; });
}

} // namespace Steward::Private
