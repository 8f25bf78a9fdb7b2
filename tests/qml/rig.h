#pragma once

#include <Steward/Controller>
#include <Steward/Supervisor>
#include <Steward/Test>

#include <QQuickItem>

#include <map>

// A real Controller and a real Supervisor on a manual clock, with services that obey the test.
class Rig : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(Steward::Controller *controller READ controller CONSTANT)
    Q_PROPERTY(Steward::Supervisor *supervisor READ supervisor CONSTANT)

public:
    explicit Rig(QObject *parent = nullptr);

    Steward::Controller *controller() const { return m_controller.get(); }
    Steward::Supervisor *supervisor() const { return m_supervisor.get(); }

    // The options are importance, maxRestarts, backoff (ms), noRestartReason, stopError,
    // errorsAreExpected, dependsOn, autoStart and threshold.
    Q_INVOKABLE void add(const QString &name, const QVariantMap &options = {});
    Q_INVOKABLE void addCheck(const QString &name, int health, const QString &message);
    // It gives its first answer, Ok, only after answerChecks().
    Q_INVOKABLE void addSlowCheck(const QString &name, bool gatesReadiness);
    Q_INVOKABLE void answerChecks();
    Q_INVOKABLE void attach(const QString &name, const QVariantMap &options = {});
    Q_INVOKABLE void attachMany(int count);
    Q_INVOKABLE void detach(const QString &name);
    // Adds a further Supervisor to the controller, or to the one that was nested as `parent`.
    Q_INVOKABLE void nest(const QString &name, const QString &parent = {});
    Q_INVOKABLE void attachTo(const QString &parent, const QString &name);
    Q_INVOKABLE void detachFrom(const QString &parent, const QString &name);
    Q_INVOKABLE void destroyNested(const QString &name);
    // A Worker whose property `temperature` is 21.5.
    Q_INVOKABLE void addThermometer(const QString &name);

    Q_INVOKABLE void start();
    // These two return before any signal is delivered.
    Q_INVOKABLE void stop();
    Q_INVOKABLE void destroySources();
    Q_INVOKABLE void advance(int milliseconds);
    // Puts the system time this far from the true one. False where that is not possible.
    Q_INVOKABLE static bool shiftSystemTime(int seconds);

    // The first message is the failure, and each of the others the cause of the one before.
    Q_INVOKABLE void fail(const QString &name, const QStringList &chain);
    Q_INVOKABLE void failStarts(const QString &name, int count = Steward::RestartPolicy::Unlimited);
    Q_INVOKABLE void setStatus(const QString &name, int health, const QString &message);
    Q_INVOKABLE void reportProgress(const QString &name, const QString &text, double fraction);
    Q_INVOKABLE void hangAtStart(const QString &name);
    Q_INVOKABLE void hangAtStatus(const QString &name);
    Q_INVOKABLE void hangAtStop(const QString &name);
    Q_INVOKABLE void release(const QString &name);
    Q_INVOKABLE int startCount(const QString &name);

    // The keys and values of a C++ enum, such as "Health" or "Outcome::Cause".
    Q_INVOKABLE static QVariantMap enumerators(const QString &name);
    // What a screen reader is told: role, name, description, actions and checked.
    Q_INVOKABLE static QVariant accessible(QQuickItem *item);
    Q_INVOKABLE static void pressAccessibly(QQuickItem *item);
    Q_INVOKABLE static void setApplicationColors(const QColor &window, const QColor &text);
    // The ```qml blocks of one of the manual's pages.
    Q_INVOKABLE static QStringList manualExamples(const QString &file = "dashboard.md");
    // What qmllint says against the code; empty if nothing.
    Q_INVOKABLE static QString lint(const QString &code);
    // Saves the item's window in $STEWARD_SCREENSHOTS, if that is set.
    Q_INVOKABLE static void saveScreenshot(QQuickItem *item, const QString &name);

private:
    Steward::Service describe(const QString &name, const QVariantMap &options);

    std::shared_ptr<Steward::Test::ManualClock> m_clock;
    std::stop_source m_checksMayAnswer;
    std::unique_ptr<Steward::Controller> m_controller;
    std::unique_ptr<Steward::Supervisor> m_supervisor;
    std::map<QString, std::unique_ptr<Steward::Supervisor>> m_nested;
    std::map<QString, Steward::Test::ScriptedService> m_scripts; // Last, so that hangs end first.
};
