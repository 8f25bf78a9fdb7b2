#include "control/serverthread.h"

#include "control/server.h"

#include <QCoreApplication>
#include <QFile>
#include <QProcess>

#include <algorithm>
#include <array>

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

constexpr Duration PatienceWithThread{5'000};

// Qt ends the process if an event loop cannot have its file descriptor.
bool hasDescriptorsToSpare()
{
    std::array<QFile, 8> trials;
    return std::ranges::all_of(trials, [](QFile &trial) {
        trial.setFileName(QProcess::nullDevice());
        return trial.open(QIODevice::ReadOnly) || trial.error() != QFile::ResourceError;
    });
}

} // namespace

ServerThread::ServerThread(std::shared_ptr<Detail::GroupRef> controller, QString socketName)
    : m_controller(std::move(controller)),
      m_socketName(std::move(socketName)),
      m_process(QCoreApplication::applicationPid())
{
    setObjectName(u"Steward control"_s);
    moveToThread(nullptr); // any thread may delete it
}

ServerThread::~ServerThread()
{
    wait();
}

Error ServerThread::open()
{
    if (!hasDescriptorsToSpare())
        return {Error::Kind::Unavailable, u"the process has run out of file descriptors"_s};

    // Held, so that the thread cannot have ended when it is asked whether it runs.
    std::unique_lock lock(m_mutex);
    start();
    if (!isRunning())
        return {Error::Kind::Unavailable, u"the system has no thread to spare"_s};
    m_changed.wait(lock, [this] { return m_opened && (!*m_opened || m_hasEnded); });
    return *m_opened;
}

bool ServerThread::close()
{
    if (m_process != QCoreApplication::applicationPid())
        return false;
    std::unique_lock lock(m_mutex);
    if (!m_hasEnded) {
        quit();
        if (m_id == std::this_thread::get_id()
            || !m_changed.wait_for(lock, PatienceWithThread, [this] { return m_hasEnded; }))
            return false;
    }
    lock.unlock();
    return wait();
}

void ServerThread::run()
{
    {
        Server server(m_controller, m_socketName);
        const Error refusal = server.listen();
        {
            const std::lock_guard lock(m_mutex);
            m_id = std::this_thread::get_id();
            m_opened = refusal;
            m_changed.notify_all();
        }
        if (!refusal)
            exec();
    }
    const std::lock_guard lock(m_mutex);
    m_hasEnded = true;
    m_changed.notify_all();
}

} // namespace Steward::Control
