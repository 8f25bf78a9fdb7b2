#include "platform/processpipes.h"

#include "platform/posix/inputgauge.h"

#include <QCoreApplication>
#include <QPointer>
#include <QSocketNotifier>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <utility>

namespace Steward::Platform {

namespace {
constexpr qsizetype PipeSize = 64 << 10;
}

struct ProcessPipes::Private
{
    QProcess &process;
    const std::function<bool()> readable;
    QPointer<QSocketNotifier> input{};
    std::optional<InputGauge> gauge{};
    std::array<QPointer<QSocketNotifier>, 2> outputs{}; // by channel
    QPointer<QSocketNotifier> end{};
    bool hasOneOutput = false;
    std::array<std::unique_ptr<QSocketNotifier>, 2> kept{}; // each with a descriptor of its own
};

ProcessPipes::ProcessPipes(QProcess &process, std::function<bool()> readable)
    : d(new Private{process, std::move(readable)})
{
    QObject::connect(&process, &QIODevice::channelReadyRead, &process, [this](int channel) {
        if (d->hasOneOutput && !d->outputs[channel])
            d->outputs[0].swap(d->outputs[1]);
    });
}

ProcessPipes::~ProcessPipes()
{
    for (std::unique_ptr<QSocketNotifier> &kept : d->kept) {
        if (kept)
            close(int(std::exchange(kept, nullptr)->socket()));
    }
}

// A QProcess owns a notifier for each pipe, in the order of the streams, and then one for its
// child.
void ProcessPipes::find(const std::function<void()> &start)
{
    const auto children = [&] {
        return d->process.findChildren<QSocketNotifier *>(Qt::FindDirectChildrenOnly);
    };
    const qsizetype users = children().size();
    d->gauge.emplace(d->process);
    start();
    QList<QSocketNotifier *> notifiers = children().mid(users);
    d->end = notifiers.value(notifiers.size() - 1);
    if (!notifiers.isEmpty() && notifiers.first()->type() == QSocketNotifier::Write)
        d->input = notifiers.takeFirst();
    if (d->input)
        d->gauge->attach(int(d->input->socket()));
    d->hasOneOutput = notifiers.size() == 2;
    if (notifiers.size() == 3)
        d->outputs = {notifiers[0], notifiers[1]};
    if (!d->hasOneOutput)
        return;
    // Nothing tells which channel goes to a file. Until one is heard from, take the usual case.
    const QProcess::ProcessChannelMode mode = d->process.processChannelMode();
    const bool isOutput =
        mode == QProcess::MergedChannels || mode == QProcess::ForwardedErrorChannel;
    d->outputs[isOutput ? QProcess::StandardOutput : QProcess::StandardError] = notifiers[0];
}

void ProcessPipes::serve() const
{
    for (const QPointer<QSocketNotifier> &notifier :
         {d->input, d->outputs[0], d->outputs[1], d->end}) {
        if (!notifier || !notifier->isEnabled())
            continue;
        pollfd request{int(notifier->socket()), short(notifier == d->input ? POLLOUT : POLLIN), 0};
        if (QEvent activation(QEvent::SockAct); poll(&request, 1, 0) == 1)
            QCoreApplication::sendEvent(notifier, &activation);
    }
}

bool ProcessPipes::waitForReadyRead(int milliseconds)
{
    return d->process.QProcess::waitForReadyRead(milliseconds);
}

bool ProcessPipes::waitForBytesWritten(int milliseconds)
{
    return d->process.QProcess::waitForBytesWritten(milliseconds);
}

qint64 ProcessPipes::unreadInput() const
{
    return d->input ? d->gauge->unread() : 0;
}

bool ProcessPipes::isInputOpen() const
{
    return !d->input.isNull();
}

void ProcessPipes::keepOutput()
{
    for (std::size_t channel = 0; channel < d->outputs.size(); ++channel) {
        const QSocketNotifier *original = d->outputs[channel];
        const int pipe =
            original ? fcntl(int(original->socket()), F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
        if (pipe == -1)
            continue;
        fcntl(pipe, F_SETFL, O_NONBLOCK);
        d->kept[channel] = std::make_unique<QSocketNotifier>(pipe, QSocketNotifier::Read);
        QObject::connect(d->kept[channel].get(), &QSocketNotifier::activated,
                         d->kept[channel].get(), d->readable);
    }
}

QByteArray ProcessPipes::read(QProcess::ProcessChannel channel)
{
    QSocketNotifier *kept = d->kept[channel].get();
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
