#include "testing.h"

#include <QMetaProperty>

using namespace Testing;

namespace {

/// Reads a property whenever it announces a change, as a QML binding does.
class Binding : public QObject
{
    Q_OBJECT

public:
    Binding(QObject *object, const char *name) : m_object(object)
    {
        m_property = object->metaObject()->property(object->metaObject()->indexOfProperty(name));
        connect(object, m_property.notifySignal(), this,
                metaObject()->method(metaObject()->indexOfSlot("read()")));
        read();
    }

    QVariant value;

private Q_SLOTS:
    void read() { value = m_property.read(m_object); }

private:
    QObject *m_object;
    QMetaProperty m_property;
};

QString historyOf(const Controller &controller, const QString &name)
{
    QStringList entries;
    for (const HistoryEntry &entry : infoOf(controller, name).history)
        entries.append(nameOf(entry.state) + ' ' + nameOf(entry.health));
    return entries.join(", ");
}

} // namespace

/// What a health screen binds to.
class tst_Properties : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void bindingsFollowTheController()
    {
        const auto clock = std::make_shared<Test::ManualClock>();
        const Shared<CheckResult> disk({Health::Degraded, "filling"});
        Controller controller({.clock = clock});
        const Binding state(&controller, "state"), ready(&controller, "ready"),
            live(&controller, "live"), health(&controller, "health"), checks(&controller, "checks");
        const auto shown = [&] {
            return QStringList{nameOf(state.value.value<Controller::State>()),
                               ready.value.toBool() ? "ready" : "unready",
                               live.value.toBool() ? "live" : "dead",
                               nameOf(health.value.value<Health>())}
                .join(' ');
        };
        QCOMPARE(shown(), "NeverStarted unready live Ok");

        VERIFY_OK(controller.addHealthCheck(
            {.name = "disk", .check = answers(disk), .type = HealthCheck::Type::Both}));
        VERIFY_OK(launch(controller, {idle("db")}));
        clock->advance(0ms);
        QCOMPARE(shown(), "Running ready live Degraded");

        disk.set({Health::Unhealthy, "full"});
        clock->advance(10s);
        QCOMPARE(shown(), "Running unready dead Unhealthy");
        QCOMPARE(checks.value.value<QList<HealthEntry>>(),
                 (QList<HealthEntry>{{"disk", Health::Unhealthy, "full"}}));

        disk.set({});
        clock->advance(10s);
        QCOMPARE(shown(), "Running ready live Ok");
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(shown(), "Stopped unready live Degraded");
    }

    void historyHasEachOutcomeAndEachChangeOfHealth()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Shared<CheckResult> answer;
        const QDateTime before = QDateTime::currentDateTimeUtc();
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {{.name = "a",
                                       .start = failsAtFirst(2),
                                       .status = answers(answer),
                                       .restartPolicy = retry(2, 1s)}}));
        clock->advance(1min);
        for (const char *message : {"slow", "slower"}) {
            answer.set({Health::Degraded, message});
            clock->advance(1min);
        }
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(historyOf(controller, "a"), "Backoff Unhealthy, Backoff Unhealthy, Running Ok, "
                                             "Running Degraded, Stopped Degraded");
        QCOMPARE_GE(infoOf(controller, "a").history.first().time, before);
    }

    void historyKeepsOnlyTheLatest()
    {
        Warnings::expectAbout("not yet");
        Controller controller;
        VERIFY_OK(bringUp(
            controller, {{.name = "a", .start = failsAtFirst(100), .restartPolicy = retry(100)}}));
        const QList<HistoryEntry> history = infoOf(controller, "a").history;
        QCOMPARE(history.size(), ServiceInfo::HistoryLength);
        QCOMPARE(history.last().state, ServiceState::Running);
    }
};

QTEST_GUILESS_MAIN(tst_Properties)
#include "tst_properties.moc"
