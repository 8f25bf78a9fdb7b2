#include "logbook/status.h"

#include "values/text.h"

#include <QLoggingCategory>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// A disk that is nearly full may fail and recover all day.
constexpr Duration WarningInterval = std::chrono::hours(1);

// Never destroyed, as the logbook may itself be a static.
const QLoggingCategory &lcLogbook()
{
    static const auto *const category = new QLoggingCategory("steward.logbook", QtInfoMsg);
    return *category;
}

Error within(const QString &text, const Error &cause)
{
    return cause ? Error(cause.kind(), text, cause) : Error();
}

} // namespace

Status::Status(QString file, Listener listener)
    : m_file(std::move(file)),
      m_listener(std::move(listener))
{
    lcLogbook(); // on Windows, no other thread could make it during exit()
}

Error Status::error() const
{
    const std::lock_guard lock(m_mutex);
    return errorUnderLock();
}

void Status::noteWrite(const Error &cause)
{
    const Error error = within(u"cannot record in \"%1\""_s.arg(m_file), cause);
    const auto now = std::chrono::steady_clock::now();
    std::unique_lock lock(m_mutex);
    if (error && !m_writeError && m_mayLog
        && (error.message() != m_latestWarning || now - m_warnedAt >= WarningInterval)) {
        m_latestWarning = error.message();
        m_warnedAt = now;
        lock.unlock();
        qCWarning(lcLogbook) << "The logbook is not recording:"
                             << Detail::shortened(error.message());
        lock.lock();
    }
    const Error before = errorUnderLock();
    m_writeError = error;
    m_readError = {};
    announceIfChanged(before);
}

void Status::noteRead(const Error &cause)
{
    const std::lock_guard lock(m_mutex);
    const Error before = errorUnderLock();
    m_readError = within(u"cannot read all of \"%1\""_s.arg(m_file), cause);
    announceIfChanged(before);
}

void Status::noteNewEntries()
{
    const std::lock_guard lock(m_mutex);
    if (m_listener)
        m_listener(Change::Entries);
}

void Status::noteSetAside(const Error &damage)
{
    if (const std::lock_guard lock(m_mutex); !m_mayLog)
        return;
    qCWarning(lcLogbook) << "The logbook begins afresh, and keeps the old file as .damaged:"
                         << Detail::shortened(Error(m_file, damage).message());
}

void Status::announceIfChanged(const Error &before)
{
    if (m_listener && errorUnderLock() != before)
        m_listener(Change::Error);
}

void Status::dropListener()
{
    const std::lock_guard lock(m_mutex);
    m_listener = nullptr;
}

void Status::stopLogging()
{
    const std::lock_guard lock(m_mutex);
    m_mayLog = false;
}

} // namespace Steward::Private
