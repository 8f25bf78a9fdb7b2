#include "platform/posix/inputgauge.h"

#include "platform/posix/descriptors.h"

#include <QSocketNotifier>

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>

namespace Steward::Platform {

// Only the read end of a pipe tells how much is in it, and QProcess neither keeps nor shows that
// end. So its pipe is replaced with one whose read end stays open here: the child swaps its end
// before exec, and this process swaps the other before anything is written.
struct InputGauge::Private
{
    // It may read a file instead. This allocates nothing, as it runs between fork and exec.
    bool hasInputPipe() const
    {
        const QObjectList &children = process.children();
        for (qsizetype index = usersChildren; index < children.size(); ++index) {
            if (const auto *notifier = qobject_cast<const QSocketNotifier *>(children[index]))
                return notifier->type() == QSocketNotifier::Write;
        }
        return false;
    }

    QProcess &process;
    const qsizetype usersChildren = process.children().size();
    QMetaObject::Connection starting{};
    std::array<int, 2> pipe{-1, -1};
};

InputGauge::InputGauge(QProcess &process) : d(new Private{process})
{
    // No sooner, because only then has the launch reserved its descriptors.
    const auto open = [this] {
        if (!openPipeAboveStandardStreams(d->pipe))
            fcntl(d->pipe[0], F_SETFL, 0); // the program expects its reads to block
    };
    d->starting = QObject::connect(&process, &QProcess::stateChanged, &process, open,
                                   Qt::SingleShotConnection);

    process.setChildProcessModifier([this, users = process.childProcessModifier()] {
        // Without that pipe, the program could lose input and nobody would know.
        if (d->hasInputPipe() && dup2(d->pipe[0], STDIN_FILENO) == -1)
            _exit(EXIT_FAILURE);
        if (users)
            users();
    });
}

InputGauge::~InputGauge()
{
    QObject::disconnect(d->starting);
    for (const int end : d->pipe) {
        if (end != -1)
            close(end);
    }
}

void InputGauge::attach(int writeEnd)
{
    if (d->pipe[1] == -1)
        return;
    dup2(d->pipe[1], writeEnd);
    fcntl(writeEnd, F_SETFD, FD_CLOEXEC);
    close(std::exchange(d->pipe[1], -1));
}

qint64 InputGauge::unread() const
{
    return bytesInPipe(d->pipe[0]);
}

} // namespace Steward::Platform
