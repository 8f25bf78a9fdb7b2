// A Supervisor's children on shared threads.

#include "measure.h"
#include "memory.h"

#include <QCoreApplication>

using namespace Steward;

namespace {

constexpr int Children = 10'000;

// A supervisor whose children have all started.
class Family
{
public:
    explicit Family(int count) : m_started(count)
    {
        const auto start = [this](const Context &) {
            m_started.countDown();
            return Error();
        };
        require(supervisor().start());
        for (int i = 0; i < count; ++i) {
            require(supervisor().attach(
                {.name = QString::number(i), .start = start, .thread = m_threads.forChild(i)}));
        }
        m_started.wait();
    }

    Supervisor &supervisor() { return m_supervisor; }

private:
    Latch m_started;
    SharedThreads m_threads;
    Supervisor m_supervisor;
};

double startAndStop(int count)
{
    return microseconds([count] { Family{count}; }) / 1'000;
}

double attachAndDetach(int count)
{
    const auto work = [count] {
        Family family(count);
        QList<QFuture<Error>> detached;
        for (int i = 0; i < count; ++i)
            detached.append(family.supervisor().detach(QString::number(i)));
        for (const QFuture<Error> &future : std::as_const(detached))
            require(future.result());
    };
    return microseconds(work) / 1'000;
}

// With every child Running, and every signal delivered.
double kibibytes(int count)
{
    const qint64 before = Testing::heapInUse();
    Family family(count);
    int running = 0;
    QObject::connect(
        &family.supervisor(), &Supervisor::serviceChanged,
        [&](const ServiceInfo &info) { running += int(info.state == ServiceState::Running); });
    while (running < count)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    return double(Testing::heapInUse() - before) / 1'024;
}

} // namespace

Comparison childrenBesideOtp()
{
    return compare(9, warm([] { return startAndStop(Children); }),
                   [] { return underOtp("children", Children) / 1'000; });
}

Comparison childrenBesideSuture()
{
    return compare(9, warm([] { return startAndStop(Children); }),
                   [] { return childrenUnderSuture(Children) / 1'000; });
}

Comparison timeOfTenTimesAsMany()
{
    return tenTimesAsMany(9, startAndStop, Children);
}

Comparison memoryOfTenTimesAsMany()
{
    return tenTimesAsMany(1, kibibytes, Children);
}

Comparison memoryOfEachChild()
{
    return {kibibytes(Children) / Children};
}

Comparison attachAndDetachTenTimesAsMany()
{
    return tenTimesAsMany(15, attachAndDetach, 1'000);
}
