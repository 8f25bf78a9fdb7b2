#include "memory.h"
#include "testing.h"

#include <QLibrary>
#include <QProcess>
#include <QPromise>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QtConcurrentRun>

#include <thread>

using namespace Steward;
using namespace Testing;
using namespace std::chrono_literals;

namespace {

struct Jam : QException
{
    void raise() const override { throw *this; }
};

constexpr int LineOfThrow = __LINE__ + 4;
template <class Exception = int>
[[gnu::noinline]] void throwHere()
{
    throw Exception();
}

[[gnu::noinline]] void throwElsewhere()
{
    throw 2;
}

[[gnu::noinline]] void throwFromDepth(int depth)
{
    static std::atomic<int> returns = 0; // keeps the recursion from becoming a loop
    if (depth > 0)
        throwFromDepth(depth - 1);
    else if (depth == 0)
        throwHere();
    ++returns;
}

Error caught(const std::function<void()> &work)
{
    try {
        work();
    } catch (...) {
        return Error::fromCurrentException("the work");
    }
    return {};
}

// The function and the file's name of the innermost frame, and its line.
QString origin(const Error &error)
{
    static const QRegularExpression clutter(
        R"(void |\(anonymous namespace\)::|[<(].*(?= at )|/.*/)");
    return error.stack().value(0).remove(clutter);
}

QString here()
{
    return QString("throwHere at tst_stacks.cpp:%1").arg(LineOfThrow);
}

int thrownNumber(const Error &error)
{
    try {
        std::rethrow_exception(error.exception());
    } catch (int number) {
        return number;
    }
}

Error caughtFrom(QLibrary &plugin)
{
    return caught(plugin.resolve("callPlugin"));
}

} // namespace

class tst_Stacks : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void framesRunOutwardFromTheThrow()
    {
        const Error error = caught([] { throwFromDepth(1); });
        QCOMPARE(origin(error), here());
        QVERIFY(error.stack().value(1).contains("throwFromDepth(int)"));
        QVERIFY(error.stack().value(2).contains("throwFromDepth(int)"));
        QVERIFY(error.stack().last() != error.stack().first());
    }

    void anErrorHasTheStackOfItsFirstException()
    {
        const Error inner = caught(throwElsewhere);
        QCOMPARE(Error("wrapped", inner).stack(), inner.stack());
        QCOMPARE(Error("plain").stack(), QStringList());
        QCOMPARE(Error().stack(), QStringList());

        const Error outer = caught([&] { throw Error(inner); });
        QVERIFY(outer.stack() != inner.stack());
        QCOMPARE(outer.cause().stack(), inner.stack());
    }

    void aLongChainKeepsTheStack()
    {
        Error error = caught([] { throw Error("root"); });
        const QStringList stack = error.stack();
        QVERIFY(!stack.isEmpty());
        for (int i = 0; i < 200; ++i)
            error = Error("again", error);
        QCOMPARE(error.stack(), stack);
    }

    void thrownInsideTheStandardLibrary()
    {
        const QString stack = caught([] { std::ignore = std::stoi("x"); }).stack().join('\n');
        QVERIFY2(stack.contains("libstdc++") || stack.contains("__throw_invalid_argument"),
                 qPrintable(stack));
        QVERIFY2(stack.contains("tst_stacks.cpp:"), qPrintable(stack));
    }

    void rethrown()
    {
        const Error error = caught([] {
            try {
                throwHere();
            } catch (...) {
                std::ignore = caught(throwElsewhere);
                throw;
            }
        });
        QCOMPARE(origin(error), here());
    }

    void carriedFromAThreadThatHasEnded()
    {
        std::exception_ptr exception;
        std::thread([&] { exception = caught(throwHere<>).exception(); }).join();
        QCOMPARE(origin(caught([&] { std::rethrow_exception(exception); })), here());
    }

    void carriedThroughAFuture()
    {
        QCOMPARE(origin(caught([] { QtConcurrent::run(throwHere<>).waitForFinished(); })), here());
        QCOMPARE(origin(caught([] { QtConcurrent::run(throwHere<Jam>).waitForFinished(); })),
                 here());
    }

    void aNewExceptionInAHandlerHasItsOwnStack()
    {
        const auto inHandler = [](void (*first)(), const std::function<void()> &second) {
            return caught([&] {
                try {
                    first();
                } catch (...) {
                    second();
                }
            });
        };
        QCOMPARE(origin(inHandler(throwElsewhere, throwHere<>)), here());

        const Error promised = inHandler(throwHere<Jam>, [] {
            QPromise<void> promise;
            promise.start();
            promise.setException(Jam());
            promise.finish();
            promise.future().waitForFinished();
        });
        QVERIFY2(origin(promised).startsWith("Jam::raise"), qPrintable(origin(promised)));

        const Error nesting = inHandler(throwHere<>, [] { std::throw_with_nested(Jam()); });
        QVERIFY(!nesting.stack().filter("throw_with_nested").isEmpty());
        const Error nested = caught([&] {
            try {
                std::rethrow_exception(nesting.exception());
            } catch (const std::nested_exception &outer) {
                outer.rethrow_nested();
            }
        });
        QCOMPARE(origin(nested), here());
    }

    void thrownWhileUnwinding()
    {
        Error during;
        const Error error = caught([&] {
            const auto cleanUp = qScopeGuard([&] { during = caught(throwElsewhere); });
            throwHere();
        });
        QCOMPARE(origin(error), here());
        QVERIFY(origin(during).startsWith("throwElsewhere"));
    }

    // The allocator is likely to give it the address of the one that has just died.
    void anExceptionThatWasNeverThrownHasNoStack()
    {
        for (int i = 0; i < 100; ++i) {
            std::ignore = caught(throwElsewhere);
            const Error error = caught([] { std::rethrow_exception(std::make_exception_ptr(2)); });
            QCOMPARE(error.stack(), QStringList());
        }
    }

    void threadsKeepTheirStacksApart()
    {
        std::atomic<int> wrong = 0;
        const auto repeat = [&](void (*thrower)(), const QString &name) {
            for (int i = 0; i < 200; ++i)
                wrong += !caught(thrower).stack().value(0).contains(name);
        };
        std::thread other(repeat, throwElsewhere, "throwElsewhere");
        repeat(throwHere<>, "throwHere");
        other.join();
        QCOMPARE(wrong.load(), 0);
    }

    void theExceptionIsStillDestroyed()
    {
        auto thrown = std::make_shared<int>();
        const std::weak_ptr<int> watched = thrown;
        Error error = caught([&] { throw std::move(thrown); });
        QVERIFY(!watched.expired());
        error = {};
        QVERIFY(watched.expired());
    }

    void memoryIsBounded()
    {
        QCOMPARE(caught([] { throwFromDepth(1'000); }).stack().size(), 64);

        std::exception_ptr last = caught(throwElsewhere).exception();
        const qint64 before = heapInUse();
        for (int i = 0; i < 5'000; ++i) {
            try {
                std::rethrow_exception(last);
            } catch (int) {
                last = caught(throwElsewhere).exception();
            }
        }
        QVERIFY(heapInUse() - before < 100'000);
    }

    void thrownInALibraryThatWasLoadedLater()
    {
        QCOMPARE(origin(caught(throwHere<>)), here());
        QLibrary plugin(THROWING_PLUGIN);
        const Error error = caughtFrom(plugin);
        QCOMPARE(origin(error),
                 QString("throwInsidePlugin at throwingplugin.cpp:%1").arg(thrownNumber(error)));
        QVERIFY(plugin.unload());
    }

    void aStrippedLibraryGivesAnOffsetForAddr2line()
    {
        QLibrary plugin(STRIPPED_PLUGIN);
        const Error error = caughtFrom(plugin);
        const QString frame = error.stack().value(0);
        QCOMPARE(frame.section('+', 0, -2), STRIPPED_PLUGIN);

        if (IS_EMULATED)
            QSKIP("QProcess does not work under qemu");
        QProcess addr2line;
        addr2line.start(ADDR2LINE, {"-e", THROWING_PLUGIN, frame.section('+', -1)});
        QVERIFY(addr2line.waitForFinished());
        const QString place = addr2line.readAll();
        QVERIFY2(place.contains(QString("throwingplugin.cpp:%1").arg(thrownNumber(error))),
                 qPrintable(place));
        QVERIFY(plugin.unload());
    }

    void anotherLibraryNeverLendsItsNames()
    {
        const QTemporaryDir directory;
        const QString path = directory.filePath("libfirst.so");
        QVERIFY(QFile::copy(STRIPPED_PLUGIN, path));
        QLibrary first(path);
        const Error error = caughtFrom(first);

        // Another file takes its path, and then another library its addresses.
        QVERIFY(QFile::remove(path));
        QVERIFY(QFile::copy(THROWING_PLUGIN, path));
        QVERIFY(error.stack().value(0).startsWith(path + "+0x"));

        QVERIFY(first.unload());
        QLibrary second(THROWING_PLUGIN);
        QVERIFY(origin(caughtFrom(second)).startsWith("throwInsidePlugin"));
        QVERIFY(error.stack().value(0).startsWith(path + "+0x"));
        QVERIFY(second.unload());
    }

    // The plain failures use up the service's share of the log.
    void theLogHasTheFirstStackOfEachService()
    {
        Warnings::allowAbout("failed");
        Warnings::allowAbout("unable to start");
        Warnings::allowAbout("threw from");
        Controller controller;
        for (const char *name : {"printer", "scanner"}) {
            const auto start = [runs = std::make_shared<int>()](const Context &) {
                if (++*runs == 10)
                    throwHere();
                if (*runs > 10)
                    throwElsewhere();
                return Error("not yet");
            };
            VERIFY_OK(
                controller.addService({.name = name,
                                       .start = start,
                                       .restartPolicy = {.maxRestarts = 12, .initialBackoff = 0ms},
                                       .importance = Importance::Optional}));
        }
        VERIFY_OK(controller.start());
        QTRY_COMPARE_WITH_TIMEOUT(Warnings::count("unable to start"), 2, 30'000);
        QCOMPARE(Warnings::count(R"("printer" threw from:\n    .*throwHere)"), 1);
        QCOMPARE(Warnings::count(R"("scanner" threw from:\n    .*throwHere)"), 1);
        QCOMPARE(Warnings::count("threw from"), 2);
    }
};

QTEST_GUILESS_MAIN(tst_Stacks)
#include "tst_stacks.moc"
