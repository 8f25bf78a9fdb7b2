#include "isolated/host/childprocess.h"

#include "api/remote.h"
#include "isolated/wire/program.h"
#include "platform/thisprogram.h"
#include "values/errorstack.h"

#include <QCoreApplication>

#include <cstdio>

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

ChildProcess::ChildProcess(Context context, std::shared_ptr<const Link> link,
                           std::function<void()> changed)
    : m_context(std::move(context)),
      m_link(std::move(link)),
      m_changed(std::move(changed))
{
    connect(this, &QProcess::finished, this, &ChildProcess::nudge);
}

ChildProcess::~ChildProcess()
{
    m_onDrain.reset();
    m_watch.reset();
    disconnectOwnSlots();
}

Error ChildProcess::begin(const std::function<void(QProcess &)> &configure)
{
    setProcessChannelMode(ForwardedOutputChannel);
    setStandardInputFile(nullDevice());
    const Error refusal = configureAndLaunch([&](QProcess &) {
        if (configure)
            configure(*this);
        if (receivers(SIGNAL(readyReadStandardError())) == 0)
            connect(this, &QProcess::readyReadStandardError, this,
                    &ChildProcess::passErrorOutputOn);
        Platform::holdRequestsToEnd(*this);
        setProgram(Platform::programToLaunch());
        setArguments({QString::fromLatin1(Program::ChildFlag), m_link->passTo(*this),
                      Program::instance().build(), m_context.name().remove(u'\0')});
    });
    if (refusal)
        return refusal;
    m_watch.emplace(m_context, group(), EndWatch::Share::Tenth, [this] { nudge(); });
    m_onDrain.emplace(m_context.drainToken(), [this] { nudge(); });
    return {};
}

// The rest of the time is for the Worker's destructor, and for the exit.
QDeadlineTimer ChildProcess::deadlineForWorker()
{
    const QDeadlineTimer killTime = m_watch->killTime();
    const qint64 margin =
        killTime.isForever() ? 0 : m_context.finalDeadline().deadline() - killTime.deadline();
    return std::min(m_context.stopDeadline(), killTime - std::clamp<qint64>(margin / 2, 0, 250));
}

bool ChildProcess::hasExitedWith(int code) const
{
    // If the host ignores SIGCHLD, every end reads as a crash with the code 0.
    return (Platform::ProcessGroup::isExit(end()) || code == 0) && exitCode() == code;
}

Error ChildProcess::howItEnded()
{
    const SharedMemory &memory = m_link->memory();
    const QString activity = Detail::describe(memory.activity, m_context.name());
    const QString during = activity.isEmpty() ? QString() : u" during "_s + activity;
    if (group().wasKilled())
        return {Error::Kind::Timeout,
                u"its process did not end in time, and was killed"_s + during};

    pump();
    const QString tail = errorTail();
    const Error error(u"its process "_s + Platform::ProcessGroup::describe(end()) + during,
                      tail.isEmpty() ? Error() : Error(tail));
    const Detail::ChildTracer *tracer = Detail::ChildTracer::instance();
    return tracer ? Detail::ErrorStack::attach(error, tracer->read(memory.crashNotes)) : error;
}

bool ChildProcess::clearUp()
{
    group().kill();
    return group().isEmpty() || m_context.isAbandoned();
}

void ChildProcess::nudge()
{
    if (!m_nudged.exchange(true))
        QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void ChildProcess::customEvent(QEvent *)
{
    m_nudged = false;
    m_changed();
}

// Where it would have gone from a thread.
void ChildProcess::passErrorOutputOn()
{
    const QByteArray bytes = readAllStandardError();
    std::fwrite(bytes.constData(), 1, std::size_t(bytes.size()), stderr);
}

} // namespace Steward::Isolation
