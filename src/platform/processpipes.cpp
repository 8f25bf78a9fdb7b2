#include "platform/processpipes.h"

#include <QCoreApplication>

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

namespace Steward::Platform {

namespace {
constexpr qsizetype PipeSize = 64 << 10;
}

ProcessPipes::~ProcessPipes()
{
    for (std::unique_ptr<QSocketNotifier> &kept : m_kept) {
        if (kept)
            close(int(std::exchange(kept, nullptr)->socket()));
    }
}

// A QProcess owns a notifier for each pipe, in the order of the streams, and then one for its
// child.
void ProcessPipes::find(const QProcess &process, const std::function<void()> &start)
{
    const auto children = [&] {
        return process.findChildren<QSocketNotifier *>(Qt::FindDirectChildrenOnly);
    };
    const qsizetype users = children().size();
    start();
    QList<QSocketNotifier *> notifiers = children().mid(users);
    m_end = notifiers.value(notifiers.size() - 1);
    if (!notifiers.isEmpty() && notifiers.first()->type() == QSocketNotifier::Write)
        m_input = notifiers.takeFirst();
    m_hasOneOutput = notifiers.size() == 2;
    if (notifiers.size() == 3)
        m_outputs = {notifiers[0], notifiers[1]};
    if (!m_hasOneOutput)
        return;
    // Nothing tells which channel goes to a file. Until one is heard from, take the usual case.
    const QProcess::ProcessChannelMode mode = process.processChannelMode();
    const bool isOutput =
        mode == QProcess::MergedChannels || mode == QProcess::ForwardedErrorChannel;
    m_outputs[isOutput ? QProcess::StandardOutput : QProcess::StandardError] = notifiers[0];
}

void ProcessPipes::serve() const
{
    for (const QPointer<QSocketNotifier> &notifier : {m_input, m_outputs[0], m_outputs[1], m_end}) {
        if (!notifier || !notifier->isEnabled())
            continue;
        pollfd request{int(notifier->socket()), short(notifier == m_input ? POLLOUT : POLLIN), 0};
        if (QEvent activation(QEvent::SockAct); poll(&request, 1, 0) == 1)
            QCoreApplication::sendEvent(notifier, &activation);
    }
}

void ProcessPipes::noteOutput(QProcess::ProcessChannel channel)
{
    if (m_hasOneOutput && !m_outputs[channel])
        m_outputs[0].swap(m_outputs[1]);
}

qint64 ProcessPipes::unreadInput() const
{
    int unread = 0;
    return m_input && ioctl(int(m_input->socket()), FIONREAD, &unread) == 0 ? unread : 0;
}

void ProcessPipes::keepOutput(const std::function<void()> &readable)
{
    for (std::size_t channel = 0; channel < m_outputs.size(); ++channel) {
        const QSocketNotifier *original = m_outputs[channel];
        const int pipe =
            original ? fcntl(int(original->socket()), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
        if (pipe == -1)
            continue;
        fcntl(pipe, F_SETFL, O_NONBLOCK);
        m_kept[channel] = std::make_unique<QSocketNotifier>(pipe, QSocketNotifier::Read);
        QObject::connect(m_kept[channel].get(), &QSocketNotifier::activated, m_kept[channel].get(),
                         readable);
    }
}

QByteArray ProcessPipes::read(QProcess::ProcessChannel channel)
{
    QSocketNotifier *kept = m_kept[channel].get();
    if (!kept || !kept->isEnabled())
        return {};
    QByteArray bytes(PipeSize, Qt::Uninitialized);
    const ssize_t count = ::read(int(kept->socket()), bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        kept->setEnabled(false);
    bytes.truncate(std::max<ssize_t>(count, 0));
    return bytes;
}

} // namespace Steward::Platform
