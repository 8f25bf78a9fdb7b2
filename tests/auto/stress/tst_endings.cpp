// Ends a real program in every way that is not a kill, and looks for the writes that it
// acknowledged. STEWARD_ENDINGS_COUNT and STEWARD_ENDINGS_SEED give the number of endings and the
// first seed. A seed fixes the plan, but not how threads interleave.

#include "ending.h"
#include "threadsanitizer.h"

#include <QTest>

#include <list>

using namespace Testing;

namespace {

// The programs mostly wait, so many run at once. Only starting one takes a core. A sanitizer makes
// each so costly that they would starve each other, which stretches a shutdown as pauses do.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr std::size_t MostAtOnce = 6;
#else
constexpr std::size_t MostAtOnce = 32;
#endif
constexpr int MostStarting = 2;

int settingOf(const char *name, int usual)
{
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : usual;
}

} // namespace

class tst_Endings : public QObject
{
    Q_OBJECT

public:
    // Each ending has a time limit of its own.
    static void initMain() { qputenv("QTEST_FUNCTION_TIMEOUT", "2000000000"); }

private Q_SLOTS:
    void everyAcknowledgedWriteIsOnDisk()
    {
        const quint64 first = settingOf("STEWARD_ENDINGS_SEED", 1);
        const int count = settingOf("STEWARD_ENDINGS_COUNT", EndingPlan::Cycle);
        QVERIFY2(count > 0, "STEWARD_ENDINGS_COUNT must be a positive number");

        int failures = 0;
        qint64 writes = 0;
        std::chrono::milliseconds longest{};
        std::list<Ending> endings;
        for (quint64 next = first; next < first + count || !endings.empty();) {
            if (next < first + count && endings.size() < MostAtOnce
                && std::ranges::count_if(endings, &Ending::isStarting) < MostStarting)
                endings.emplace_back(next++);

            std::this_thread::sleep_for(2ms);
            QCoreApplication::processEvents();
            for (Ending &ending : endings) {
                ending.advance();
                if (!ending.isOver())
                    continue;
                writes += ending.acknowledgedCount();
                longest = std::max(longest, ending.duration());
                if (const QString verdict = ending.verdict(); !verdict.isEmpty()) {
                    qWarning("%s", qPrintable(verdict));
                    ++failures;
                }
            }
            endings.remove_if(std::mem_fn(&Ending::isOver));
        }

        qInfo("%d endings, %lld acknowledged writes; the longest took %d ms", count, writes,
              int(longest.count()));
        QCOMPARE(failures, 0);
    }
};

QTEST_GUILESS_MAIN(tst_Endings)
#include "tst_endings.moc"
