#include "testing.h"
#include "values/text.h"

#include <Steward/detail/errors.h>

#include <QException>
#include <QJsonDocument>

using namespace Testing;
using Kind = Error::Kind;

namespace {

template <class Exception>
Error caught(const Exception &exception)
{
    try {
        throw exception;
    } catch (...) {
        return Error::fromCurrentException("the parser");
    }
}

Error wrapped(Error error, int times)
{
    for (int i = 1; i <= times; ++i)
        error = Error(Kind::Timeout, QString::number(i), error);
    return error;
}

Error thrownIn(const Error &error)
{
    try {
        std::rethrow_exception(error.exception());
    } catch (const Error &thrown) {
        return thrown;
    }
}

} // namespace

class tst_Values : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void success()
    {
        for (const Error &error : {Error(), Error(Kind::NoError, "ignored"), Error().cause(),
                                   Error::fromCurrentException("nobody")}) {
            QVERIFY(!error);
            QCOMPARE(error.kind(), Kind::NoError);
            QCOMPARE(error.message(), "");
            QCOMPARE(error.chain(), QStringList());
            QVERIFY(!error.exception());
        }
        QVERIFY(Error(QString()).isError());
    }

    void causes()
    {
        const Error busy("port is busy");
        const Error error(Kind::RestartsExhausted, "restarts exhausted",
                          Error(Kind::Timeout, "no answer", busy));
        QCOMPARE(busy.kind(), Kind::Failure);
        QCOMPARE(error.kind(), Kind::RestartsExhausted);
        QCOMPARE(error.message(), "restarts exhausted: no answer: port is busy");
        QCOMPARE(error.chain(), (QStringList{"restarts exhausted", "no answer", "port is busy"}));
        QCOMPARE(error.cause().cause(), busy);
        QVERIFY(error.is(Kind::RestartsExhausted) && error.is(Kind::Timeout)
                && error.is(Kind::Failure));
        QVERIFY(!error.is(Kind::Cancelled));
    }

    void equality()
    {
        const Error error("outer", Error("inner"));
        QVERIFY(error == Error("outer", Error("inner")));
        for (const Error &other :
             {Error(), Error("outer"), Error("outer: inner"), Error("outer", Error("other")),
              Error("outer", Error(Kind::Timeout, "inner"))})
            QVERIFY2(error != other && other != error, qPrintable(other.message()));
    }

    void exceptions()
    {
        const Error error = caught(std::out_of_range("100%1 ünï"));
        QCOMPARE(error.kind(), Kind::Exception);
        QCOMPARE(error.message(), "the parser threw std::out_of_range: 100%1 ünï");
        const std::exception_ptr kept = Error("outer", error).exception();
        QVERIFY(kept);
        QVERIFY_THROWS_EXCEPTION(std::out_of_range, std::rethrow_exception(kept));
        QVERIFY(caught(42).message().startsWith("the parser threw int"));
    }

    void aThrownErrorKeepsItsKind()
    {
        const Error thrown(Kind::Permanent, "no login", Error("wrong password"));
        const QUnhandledException fromFuture(std::make_exception_ptr(thrown));
        for (const Error &error : {caught(thrown), caught(fromFuture)}) {
            QCOMPARE(error.kind(), Kind::Exception);
            QVERIFY(error.is(Kind::Permanent));
            QCOMPARE(error.cause(), thrown);
            QCOMPARE(error.message(), "the parser threw Steward::Error: no login: wrong password");
            QCOMPARE(thrownIn(error), thrown);
        }
    }

    void sixtyFourCausesAreKept()
    {
        const Error full = wrapped(Error("root"), 64);
        QCOMPARE(full.chain().size(), 65);
        QVERIFY(!full.message().contains("left out"));
        QVERIFY(Error("one more", full).message().endsWith("33: (32 causes left out): root"));
    }

    void aLongChainIsCut()
    {
        const Error buried(Kind::Permanent, "buried", caught(Error(Kind::Cancelled, "root")));
        Error error = buried;
        for (int i = 0; i < 200; ++i) {
            error = Error(Kind::Unhealthy, "early", error);
            QVERIFY(error.chain().size() <= 65);
        }
        error = wrapped(error, 300'000);

        const QStringList chain = error.chain();
        QVERIFY(chain.size() <= 65);
        QCOMPARE(chain.first(3), (QStringList{"300000", "299999", "299998"}));
        const qsizetype leftOut = 300'203 - (chain.size() - 1);
        QCOMPARE(chain.last(2),
                 (QStringList{QString("(%1 causes left out)").arg(leftOut), "root"}));
        for (const Kind kind :
             {Kind::Timeout, Kind::Unhealthy, Kind::Permanent, Kind::Exception, Kind::Cancelled})
            QVERIFY(error.is(kind));
        QVERIFY(!error.is(Kind::Failure) && !error.is(Kind::NoError));
        QVERIFY(error.exception() == buried.exception());
    }

    void anErrorCanBeThrownAgainAndAgain()
    {
        Error error(Kind::Permanent, "root");
        for (int i = 0; i < 20'000; ++i)
            error = caught(error);
        QVERIFY(error.is(Kind::Permanent));
        QVERIFY(error.chain().size() <= 65);
        QVERIFY(thrownIn(error).message().endsWith("root"));
        QVERIFY(!thrownIn(error).exception());
    }

    void asHavingRun()
    {
        const Error plain(Kind::Unavailable, "outer", caught(Error(Kind::Unavailable, "root")));
        for (const Error &error : {plain, wrapped(plain, 100)}) {
            const Error ran = Steward::Detail::asHavingRun(error);
            QVERIFY(!ran.is(Kind::Unavailable) && ran.is(Kind::Failure) && ran.is(Kind::Exception));
            QCOMPARE(ran.chain(), error.chain());
            QVERIFY(ran.exception() == plain.exception());
        }
        QCOMPARE(Steward::Detail::asHavingRun(plain).kind(), Kind::Failure);
        QCOMPARE(Steward::Detail::asHavingRun(caught(42)), caught(42));
        QVERIFY(!Steward::Detail::asHavingRun({}));
    }

    void shortened()
    {
        using Steward::Detail::shortened;
        const QString longest(4096, 'x');
        QCOMPARE(shortened(longest), longest);
        QCOMPARE(shortened(longest + 'x').size(), 4096);
        QVERIFY(shortened(longest + 'x').endsWith("x... (the rest was cut)"));

        const QString pairs = QString("😀").repeated(3000);
        for (const QString &text : {pairs, QString('x' + pairs)}) {
            QVERIFY(shortened(text).size() <= 4096);
            QVERIFY(QStringView(shortened(text)).isValidUtf16());
        }
    }

    void checkResultFromError()
    {
        QCOMPARE(CheckResult(Error()), CheckResult(Health::Ok));
        QCOMPARE(CheckResult(Error("outer", Error("inner"))),
                 CheckResult(Health::Unhealthy, "outer: inner"));
    }

    void json_data()
    {
        QTest::addColumn<HealthReport>("report");
        QTest::addColumn<QByteArray>("json");

        QTest::newRow("empty") << HealthReport{.healthy = true}
                               << QByteArray("{\"overall_healthy\": true, \"services\": []}");
        QTest::newRow("each health")
            << HealthReport{false,
                            {{"z", Health::Ok, ""},
                             {"a", Health::Degraded, "slow"},
                             {"\"m\"", Health::Unhealthy, "<b>\n"}}}
            << QByteArray(
                   "{\"overall_healthy\": false, \"services\": ["
                   "{\"name\": \"z\", \"status\": \"OK\"},"
                   "{\"name\": \"a\", \"status\": \"DEGRADED\", \"error\": \"slow\"},"
                   "{\"name\": \"\\\"m\\\"\", \"status\": \"ERROR\", \"error\": \"<b>\\n\"}]}");
    }

    void json()
    {
        QFETCH(HealthReport, report);
        QFETCH(QByteArray, json);
        QCOMPARE(QJsonDocument(report.toJson()), QJsonDocument::fromJson(json));
    }

    void defaults()
    {
        QCOMPARE(RestartPolicy(), (RestartPolicy{0, 1s, 30s, 30s, 0, 0}));
        const Service service;
        QCOMPARE(service.importance, Importance::Required);
        QVERIFY(service.probeInterval == 10s && service.probeTimeout == 5s);
        QVERIFY(!service.startTimeout && !service.stopTimeout);
        const ControllerOptions options;
        QVERIFY(options.shutdownTimeout == 5s && options.stopOnQuit);
        QVERIFY(!options.handleSignals && !options.stopOnGiveUp);
        QVERIFY(!HealthReport().healthy);
    }

    void debugOutput_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QStringList>("parts");
        const Error error(Kind::Timeout, "two\nlines");
        const QString quoted = "\"two\\nlines\"";
        const auto row = [](const char *name, const auto &value, const QStringList &parts) {
            QTest::newRow(name) << QDebug::toString(value) << parts;
        };

        row("Error", error, {"Timeout", quoted});
        row("CheckResult", CheckResult(error), {"Unhealthy", quoted});
        row("HealthReport", HealthReport{true, {{"db", Health::Degraded, "two\nlines"}}},
            {"db", "Degraded", quoted});
        row("HealthEntry", HealthEntry{.name = "disk", .pending = true}, {"disk", "pending"});
        row("ServiceEvent", ServiceEvent{"db", ServiceEvent::Kind::Retrying, error, 17, 250ms},
            {"db", "Retrying", quoted, "17", "250"});
        row("ServiceInfo",
            ServiceInfo{
                .name = "db", .state = ServiceState::Backoff, .restartCount = 17, .error = error},
            {"db", "Backoff", "17", quoted});
        row("Outcome",
            Outcome{.cause = Outcome::Cause::Signal,
                    .signalNumber = 15,
                    .unfinished = {{"db", true, error}}},
            {"Signal", "15", "db", "abandoned", quoted});
    }

    void debugOutput()
    {
        QFETCH(QString, text);
        QFETCH(QStringList, parts);
        for (const QString &part : std::as_const(parts))
            QVERIFY2(text.contains(part), qPrintable(part + " is not in " + text));
    }
};

QTEST_GUILESS_MAIN(tst_Values)
#include "tst_values.moc"
