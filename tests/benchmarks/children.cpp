// A Supervisor's children on shared threads.

#include "measure.h"

#include <QThread>

using namespace Steward;

namespace {

class SharedThreads
{
public:
    SharedThreads()
    {
        for (QThread &thread : m_threads)
            thread.start();
    }

    ~SharedThreads()
    {
        for (QThread &thread : m_threads) {
            thread.quit();
            thread.wait();
        }
    }

    QThread *forChild(int number) { return &m_threads[number % m_threads.size()]; }

private:
    std::array<QThread, 2> m_threads;
};

void attachChildren(Supervisor &supervisor, SharedThreads &threads, int count)
{
    Latch started(count);
    const auto start = [&started](const Context &) {
        started.countDown();
        return Error();
    };
    require(supervisor.start());
    for (int i = 0; i < count; ++i) {
        require(supervisor.attach(
            {.name = QString::number(i), .start = start, .thread = threads.forChild(i)}));
    }
    started.wait();
}

double attachAndDetach(int count)
{
    return microseconds([count] {
        SharedThreads threads;
        Supervisor supervisor;
        attachChildren(supervisor, threads, count);
        QList<QFuture<Error>> detached;
        for (int i = 0; i < count; ++i)
            detached.append(supervisor.detach(QString::number(i)));
        for (const QFuture<Error> &future : std::as_const(detached))
            require(future.result());
    });
}

} // namespace

Comparison attachAndDetachTenTimesAsMany()
{
    return compare(
        15, [] { return attachAndDetach(10'000); }, [] { return attachAndDetach(1'000); });
}
