#include "control/serverthread.h"
#include "control/wire/protocol.h"
#include "platform/thisprocess.h"

#include <Steward/controller.h>
#include <Steward/controlsocket.h>

#include <QCoreApplication>
#include <QLoggingCategory>

#include <cstdlib>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Control;

namespace {

Q_LOGGING_CATEGORY(lcControl, "steward.control", QtInfoMsg)

// The threads that may still run. An event loop must not outlive the application object, nor run
// while exit() destroys Qt's statics. One that does not end in time stays here for good.
class OpenServers
{
public:
    // Never destroyed, as a ControlSocket or the application object may itself be a static.
    static OpenServers &instance()
    {
        static auto *const servers = new OpenServers;
        return *servers;
    }

    void add(std::shared_ptr<ServerThread> thread)
    {
        const std::lock_guard lock(m_mutex);
        m_threads.push_back(std::move(thread));
        if (!std::exchange(m_hasRoutine, true))
            qAddPostRoutine(closeAll);
    }

    void close(const std::shared_ptr<ServerThread> &thread)
    {
        if (!thread->close())
            return;
        const std::lock_guard lock(m_mutex);
        std::erase(m_threads, thread);
    }

private:
    OpenServers()
    {
        static const char landmark = 0;
        Platform::keepLoaded(&landmark);
        // Windows has killed the thread by then, and leaves no file behind.
        if (SocketsAreFiles)
            std::atexit(closeAll);
    }

    static void closeAll()
    {
        OpenServers &self = instance();
        std::unique_lock lock(self.m_mutex);
        self.m_hasRoutine = false;
        const auto threads = self.m_threads;
        lock.unlock();
        for (const std::shared_ptr<ServerThread> &thread : threads)
            self.close(thread);
    }

    std::mutex m_mutex; // guards everything below
    std::vector<std::shared_ptr<ServerThread>> m_threads;
    bool m_hasRoutine = false;
};

} // namespace

class ControlSocketPrivate
{
public:
    std::shared_ptr<ServerThread> thread; // null after an error
    Error error;
};

ControlSocket::ControlSocket(Controller &controller, const QString &path)
    : d(std::make_unique<ControlSocketPrivate>())
{
    Error refusal(Error::Kind::InvalidState, u"construct the QCoreApplication first"_s);
    if (qApp) {
        d->thread =
            std::make_shared<ServerThread>(Detail::GroupRef::of(&controller), socketNameOf(path));
        refusal = d->thread->open();
    }
    if (!refusal) {
        OpenServers::instance().add(d->thread);
        return;
    }
    d->thread.reset();
    d->error = {refusal.kind(), u"cannot listen at '%1'"_s.arg(path), refusal};
    qCWarning(lcControl) << "No control socket:" << d->error.message();
}

ControlSocket::~ControlSocket()
{
    if (d->thread)
        OpenServers::instance().close(d->thread);
}

Error ControlSocket::error() const
{
    return d->error;
}

} // namespace Steward
