#include "testing.h"

#include <limits>

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// Checks that \a error is of \a kind, names \a field and was logged, once.
void verifyRefusal(const Error &error, Kind kind, const QString &field)
{
    QCOMPARE(error.kind(), kind);
    QVERIFY2(error.message().contains(field), qPrintable(error.message()));
    Warnings::expectAbout(error.message());
    QCOMPARE(Warnings::count(Warnings::about(error.message())), 1);
}

} // namespace

class tst_Validation : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void badService_data()
    {
        QTest::addColumn<Service>("service");
        QTest::addColumn<QString>("field");
        const auto row = [](const char *name, const char *field, auto spoil) {
            Service service = idle("pump");
            spoil(service);
            QTest::newRow(name) << service << field;
        };
        const auto policy = [&](const char *name, const char *field, const RestartPolicy &bad) {
            row(name, field, [&](Service &s) { s.restartPolicy = bad; });
        };

        row("no name", "name", [](Service &s) { s.name.clear(); });
        row("a service's name", "db", [](Service &s) { s.name = "db"; });
        row("a check's name", "disk", [](Service &s) { s.name = "disk"; });
        row("no callback", "start", [](Service &s) { s.start = {}; });
        row("zero interval", "probeInterval", [](Service &s) { s.probeInterval = 0ms; });
        row("negative probe timeout", "probeTimeout", [](Service &s) { s.probeTimeout = -1ms; });
        row("zero start timeout", "startTimeout", [](Service &s) { s.startTimeout = 0ms; });
        row("zero stop timeout", "stopTimeout", [](Service &s) { s.stopTimeout = 0ms; });
        row("a job with no run", "runToCompletion", [](Service &s) { s.runToCompletion = true; });
        row("a threshold with nothing to count", "healthFailureThreshold", [](Service &s) {
            s.run = returns();
            s.restartPolicy.healthFailureThreshold = 1;
        });
        policy("negative limit", "maxRestarts", {.maxRestarts = -2});
        policy("negative backoff", "initialBackoff", {.maxRestarts = 1, .initialBackoff = -1ms});
        policy("cap below the first wait", "maxBackoff", {.maxRestarts = 1, .maxBackoff = 999ms});
        policy("zero reset interval", "resetInterval", {.maxRestarts = 1, .resetInterval = 0ms});
        policy("negative jitter", "jitter", {.maxRestarts = 1, .jitter = -0.1});
        policy("jitter above one", "jitter", {.maxRestarts = 1, .jitter = 1.1});
        policy("jitter not a number", "jitter",
               {.maxRestarts = 1, .jitter = std::numeric_limits<double>::quiet_NaN()});
        policy("negative threshold", "healthFailureThreshold", {.healthFailureThreshold = -1});
        policy("unused initialBackoff", "maxRestarts", {.initialBackoff = 5ms});
        policy("unused maxBackoff", "maxRestarts", {.maxBackoff = 5s});
        policy("unused resetInterval", "maxRestarts", {.resetInterval = 5s});
        policy("unused jitter", "maxRestarts", {.jitter = 0.5});
    }

    void badService()
    {
        QFETCH(Service, service);
        QFETCH(QString, field);
        Controller controller;
        VERIFY_OK(controller.addService(idle("db")));
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns()}));
        verifyRefusal(controller.addService(service), Kind::InvalidConfiguration, field);
        QCOMPARE(controller.services().size(), 1);
        VERIFY_OK(controller.addService(idle("pump")));
    }

    void goodService_data()
    {
        QTest::addColumn<Service>("service");
        QTest::newRow("only stop") << Service{.stop = returns()};
        QTest::newRow("only a probe") << Service{.readiness = returns()};
        QTest::newRow("threshold on the event loop")
            << Service{.start = returns(), .restartPolicy = {.healthFailureThreshold = 1}};
        QTest::newRow("every limit")
            << Service{.start = returns(),
                       .restartPolicy = {.maxRestarts = RestartPolicy::Unlimited,
                                         .initialBackoff = 0ms,
                                         .maxBackoff = 0ms,
                                         .resetInterval = Duration::max(),
                                         .jitter = 1},
                       .probeInterval = 1ms};
    }

    void goodService()
    {
        QFETCH(Service, service);
        service.name = "<b>%1 ünï</b>";
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        QCOMPARE(controller.services().first().name, service.name);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void badCheck_data()
    {
        QTest::addColumn<HealthCheck>("check");
        QTest::addColumn<QString>("field");
        const auto ok = returns();

        QTest::newRow("no name") << HealthCheck{.check = ok} << "name";
        QTest::newRow("a service's name") << HealthCheck{.name = "db", .check = ok} << "db";
        QTest::newRow("a check's name") << HealthCheck{.name = "disk", .check = ok} << "disk";
        QTest::newRow("no function") << HealthCheck{.name = "net"} << "check";
        QTest::newRow("zero interval")
            << HealthCheck{.name = "net", .check = ok, .interval = 0ms} << "interval";
        QTest::newRow("negative timeout")
            << HealthCheck{.name = "net", .check = ok, .timeout = -1ms} << "timeout";
    }

    void badCheck()
    {
        QFETCH(HealthCheck, check);
        QFETCH(QString, field);
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns()}));
        VERIFY_OK(controller.addService(idle("db")));
        verifyRefusal(controller.addHealthCheck(check), Kind::InvalidConfiguration, field);
        QCOMPARE(controller.status().entries.size(), 2);
    }

    void badOptions()
    {
        Controller controller({.shutdownTimeout = 0ms});
        verifyRefusal(controller.start(), Kind::InvalidConfiguration, "shutdownTimeout");
        QCOMPARE(controller.state(), Controller::State::NeverStarted);
    }

    void addingAfterStart()
    {
        Controller controller;
        VERIFY_OK(controller.start());
        verifyRefusal(controller.addService(idle("db")), Kind::InvalidState, "start");
        QCOMPARE(shutDown(controller), Outcome());
        verifyRefusal(controller.addHealthCheck({.name = "disk", .check = returns()}),
                      Kind::InvalidState, "start");
        QVERIFY(controller.status().entries.isEmpty());
    }
};

QTEST_GUILESS_MAIN(tst_Validation)
#include "tst_validation.moc"
