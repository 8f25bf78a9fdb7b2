#pragma once

#include <Steward/Isolated>

#include <QTest>

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#endif

namespace Testing {

/// The main() of a test that isolates a `W`, and may crash it.
template <class Test, class W, class Application = QCoreApplication>
int isolatingMain(int argc, char *argv[])
{
#ifdef Q_OS_UNIX
    const rlimit noCoreDumps{};
    setrlimit(RLIMIT_CORE, &noCoreDumps);
#endif
    if (const std::optional<int> code = Steward::serveIsolated<W>(argc, argv))
        return *code;
    const Application application(argc, argv);
    Test test;
    return QTest::qExec(&test, argc, argv);
}

} // namespace Testing
