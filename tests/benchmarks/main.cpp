#include "measure.h"

#include <QCoreApplication>

#include <cstdio>

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const Comparison result = startAndStopBesideThreads();
    const double ratio = result.ours / result.theirs;
    std::printf("Start and stop 100 services: %.0f us, bare QThreads %.0f us, ratio %.2f\n",
                result.ours, result.theirs, ratio);
    return ratio <= 2 ? 0 : 1;
}
