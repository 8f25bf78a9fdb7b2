// What a watched property costs the thread that watches it.

#include "measure.h"

#include <QElapsedTimer>
#include <QEventLoop>
#include <QTimer>

#include <ctime>

using namespace Steward;

class Pulse : public Worker
{
    Q_OBJECT
    Q_PROPERTY(qint64 count MEMBER m_count NOTIFY countChanged)

public:
    explicit Pulse(int changesEachSecond) : m_rate(changesEachSecond) { }

    // It wakes equally often at any rate, and catches up with the changes that are due.
    Error start(Context context) override
    {
        m_age.start();
        context.every(Duration(5), [this] {
            for (const qint64 due = m_age.elapsed() * m_rate / 1'000; m_count < due;) {
                ++m_count;
                Q_EMIT countChanged();
            }
        });
        return {};
    }

Q_SIGNALS:
    void countChanged();

private:
    const int m_rate;
    QElapsedTimer m_age;
    qint64 m_count = 0;
};

namespace {

double microsecondsOfThisThread()
{
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return double(time.tv_sec) * 1e6 + double(time.tv_nsec) / 1e3;
}

double watchForASecond(int rate)
{
    Controller controller;
    require(controller.addService(
        workerService("pulse", [rate] { return std::make_unique<Pulse>(rate); })));
    require(controller.start());
    sleepUntilReady(controller);
    ServiceWatcher watcher;
    watcher.setSource(&controller);
    watcher.setName("pulse");

    QEventLoop loop;
    QTimer::singleShot(1'000, Qt::PreciseTimer, &loop, &QEventLoop::quit);
    const double before = microsecondsOfThisThread();
    loop.exec();
    const double spent = microsecondsOfThisThread() - before;
    if (watcher.properties().value("count").toLongLong() < rate / 2)
        qFatal("The property did not change at its rate, or the watcher fell behind");
    return spent;
}

} // namespace

Comparison watchAMillionChangesBesideAHundred()
{
    return compare(
        5, [] { return watchForASecond(1'000'000); }, [] { return watchForASecond(100); });
}

#include "watching.moc"
