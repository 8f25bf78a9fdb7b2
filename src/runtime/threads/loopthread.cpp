#include "runtime/threads/loopthread.h"

#include "platform/eventlooproom.h"
#include "platform/exithold.h"
#include "platform/thisthread.h"
#include "platform/thread.h"

#include <QCoreApplication>

#include <atomic>
#include <condition_variable>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// An object that is deleted later may leave another to be deleted later.
constexpr int DeletionPasses = 8;

Error noThread(const QString &why)
{
    return {Error::Kind::Unavailable, u"no thread could be had: "_s + why};
}

bool canStartThread()
{
    const std::unique_ptr<Platform::Thread> trial = Platform::Thread::start([] {});
    if (trial)
        trial->join();
    return trial != nullptr;
}

} // namespace

struct LoopThread::Batch
{
    std::mutex mutex;
    std::condition_variable allUp;
    int comingUp = 0; // mutex

    void count(int change)
    {
        const std::lock_guard lock(mutex);
        if ((comingUp += change) == 0)
            allUp.notify_one();
    }

    void awaitAllUp()
    {
        std::unique_lock lock(mutex);
        allUp.wait(lock, [this] { return comingUp == 0; });
    }
};

void LoopThread::startAll(const QStringList &names, const std::function<void(Attempt)> &done)
{
    // First, because moving a thread object runs the application's event filters.
    const auto batch = std::make_shared<Batch>();
    std::vector<std::unique_ptr<LoopThread>> threads;
    for (const QString &name : names)
        threads.emplace_back(new LoopThread(name, batch));

    // Qt warns of each refusal, so after one it is not asked again until there is room.
    static std::atomic<bool> wasRefusing = false;
    bool isRefusing = wasRefusing && !canStartThread();
    const Platform::EventLoopRoom reserved(int(names.size()));
    int room = reserved.count();
    // A job could take the room of the threads behind it, so if that is scarce it has to wait.
    const bool jobsMayBegin = names.size() > 1 && reserved.leavesPlenty();

    const Platform::ExitHold untilAllUp;
    std::vector<Attempt> heldBack;
    for (std::unique_ptr<LoopThread> &thread : threads) {
        Attempt attempt;
        if (room <= 0 && !isRefusing) {
            attempt.refusal =
                noThread(u"the process has run out of "_s + Platform::EventLoopRoom::rationed());
        } else if (!isRefusing && thread->tryStart()) {
            --room;
            attempt.thread = std::move(thread);
        } else {
            isRefusing = true;
            attempt.refusal = refusedBySystem();
        }
        if (jobsMayBegin)
            done(std::move(attempt));
        else
            heldBack.push_back(std::move(attempt));
    }
    wasRefusing = isRefusing;

    batch->awaitAllUp();
    for (Attempt &attempt : heldBack)
        done(std::move(attempt));
}

bool LoopThread::tryStart()
{
    const std::shared_ptr<Batch> batch = m_batch;
    batch->count(1);
    start();
    if (!isRunning())
        batch->count(-1);
    return isRunning();
}

Error LoopThread::refusedBySystem()
{
    return noThread(u"the system refused to start another"_s);
}

LoopThread::LoopThread(const QString &name, std::shared_ptr<Batch> batch)
    : m_batch(std::move(batch))
{
    setObjectName(name);
    moveToThread(nullptr);
}

LoopThread::~LoopThread()
{
    wait();
}

Closure LoopThread::ending(Closure ended)
{
    return [this, ended = std::move(ended)] {
        // Without one, only wait() would order this before the destructor, unseen by sanitizers.
        if (ended)
            m_ended = ended;
        m_ending = true;
        quit();
    };
}

void LoopThread::run()
{
    Platform::watchThisThread();
    const std::unique_ptr<QObject> receiver = m_mailbox->open();
    std::exchange(m_batch, nullptr)->count(-1);

    // A service that calls quit() on its thread must not end it.
    while (!m_ending)
        exec();
    for (int pass = 0; pass < DeletionPasses; ++pass)
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    if (m_ended)
        Platform::callAfterThisThread(std::exchange(m_ended, nullptr));
}

} // namespace Steward::Private
