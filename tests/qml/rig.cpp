#include "rig.h"

#include "systemtime.h"
#include "thermometer.h"

#include <QAccessible>
#include <QFile>
#include <QGuiApplication>
#include <QMetaEnum>
#include <QPalette>
#include <QProcess>
#include <QQuickWindow>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <thread>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

// Any warning fails the test.
void require(const Error &error)
{
    if (error)
        qWarning() << error;
}

} // namespace

Rig::Rig(QObject *parent)
    : QObject(parent),
      m_clock(std::make_shared<Test::ManualClock>()),
      m_controller(new Controller({.shutdownTimeout = 60s, .clock = m_clock})),
      m_supervisor(new Supervisor({.clock = m_clock}))
{
}

Service Rig::describe(const QString &name, const QVariantMap &options)
{
    Service service = m_scripts[name].service(name);
    service.importance = Importance(options.value("importance", int(Importance::Required)).toInt());
    service.restartPolicy.maxRestarts = options.value("maxRestarts", 5).toInt();
    if (service.restartPolicy.maxRestarts != 0) {
        // The countdown follows real time, so by default it outlasts any test.
        service.restartPolicy.initialBackoff = Duration(options.value("backoff", 600'000).toInt());
        service.restartPolicy.maxBackoff = service.restartPolicy.initialBackoff;
    }
    service.restartPolicy.healthFailureThreshold = options.value("threshold").toInt();
    service.noRestartReason = options.value("noRestartReason").toString();
    service.dependsOn = options.value("dependsOn").toStringList();
    service.autoStart = options.value("autoStart", true).toBool();
    if (options.contains("stopError"))
        service.stop = [error = Error(options.value("stopError").toString())](QDeadlineTimer) {
            return error;
        };
    if (options.value("errorsAreExpected").toBool())
        service.isExpectedError = [](const Error &) { return true; };
    return service;
}

void Rig::add(const QString &name, const QVariantMap &options)
{
    require(m_controller->addService(describe(name, options)));
}

void Rig::addCheck(const QString &name, int health, const QString &message)
{
    const CheckResult result(Health(health), message);
    require(m_controller->addHealthCheck(
        {.name = name, .check = [result](const std::stop_token &) { return result; }}));
}

void Rig::addSlowCheck(const QString &name, bool gatesReadiness)
{
    const auto answer = [mayAnswer = m_checksMayAnswer.get_token()](const std::stop_token &ended) {
        while (!mayAnswer.stop_requested() && !ended.stop_requested())
            std::this_thread::sleep_for(1ms);
        return CheckResult();
    };
    HealthCheck check{.name = name, .check = answer};
    check.type = gatesReadiness ? HealthCheck::Type::Readiness : HealthCheck::Type::Liveness;
    check.timeout = 1h;
    require(m_controller->addHealthCheck(check));
}

void Rig::answerChecks()
{
    m_checksMayAnswer.request_stop();
}

void Rig::attach(const QString &name, const QVariantMap &options)
{
    require(m_supervisor->attach(describe(name, options)));
}

void Rig::attachMany(int count)
{
    for (int i = 0; i < count; ++i) {
        Service child = describe(QString("child %1").arg(i), {});
        child.thread = thread();
        require(m_supervisor->attach(child));
    }
}

void Rig::detach(const QString &name)
{
    m_supervisor->detach(name);
}

void Rig::nest(const QString &name, const QString &parent)
{
    m_nested[name] = std::make_unique<Supervisor>(SupervisorOptions{.clock = m_clock});
    const Service service = m_nested[name]->asService(name);
    require(parent.isEmpty() ? m_controller->addService(service)
                             : m_nested.at(parent)->attach(service));
}

void Rig::attachTo(const QString &parent, const QString &name)
{
    require(m_nested.at(parent)->attach(describe(name, {})));
}

void Rig::detachFrom(const QString &parent, const QString &name)
{
    m_nested.at(parent)->detach(name);
}

void Rig::destroyNested(const QString &name)
{
    m_nested.erase(name);
}

void Rig::addThermometer(const QString &name)
{
    require(m_controller->addService(
        workerService(name, [] { return std::make_unique<Thermometer>(); })));
}

void Rig::start()
{
    require(m_controller->start());
    require(m_supervisor->start());
}

void Rig::stop()
{
    m_controller->stop();
    m_supervisor->stop(60s);
}

void Rig::destroySources()
{
    m_controller.reset();
    m_supervisor.reset();
}

void Rig::advance(int milliseconds)
{
    m_clock->advance(Duration(milliseconds));
}

bool Rig::shiftSystemTime(int seconds)
{
    return ::shiftSystemTime(std::chrono::seconds(seconds));
}

void Rig::fail(const QString &name, const QStringList &chain)
{
    Error error;
    for (auto message = chain.crbegin(); message != chain.crend(); ++message)
        error = Error(*message, error);
    if (!m_scripts[name].fail(error))
        qWarning() << name << "is not running";
    advance(0);
}

void Rig::failStarts(const QString &name, int count)
{
    m_scripts[name].failStarts(count);
}

void Rig::setStatus(const QString &name, int health, const QString &message)
{
    m_scripts[name].setStatus({Health(health), message});
    advance(0);
}

void Rig::reportProgress(const QString &name, const QString &text, double fraction)
{
    m_scripts[name].reportProgress(text, fraction);
}

void Rig::hangAtStart(const QString &name)
{
    m_scripts[name].hang(Test::ScriptedService::Step::Start);
}

void Rig::hangAtStatus(const QString &name)
{
    m_scripts[name].hang(Test::ScriptedService::Step::Status);
}

void Rig::hangAtStop(const QString &name)
{
    m_scripts[name].hang(Test::ScriptedService::Step::Stop);
}

void Rig::release(const QString &name)
{
    m_scripts[name].release();
}

int Rig::startCount(const QString &name)
{
    return m_scripts[name].startCount();
}

QVariantMap Rig::enumerators(const QString &name)
{
    const QMetaEnum description =
        QHash<QString, QMetaEnum>{
            {"Health", QMetaEnum::fromType<Health>()},
            {"ServiceState", QMetaEnum::fromType<ServiceState>()},
            {"Importance", QMetaEnum::fromType<Importance>()},
            {"Controller::State", QMetaEnum::fromType<Controller::State>()},
            {"Supervisor::State", QMetaEnum::fromType<Supervisor::State>()},
            {"ServiceGroup::State", QMetaEnum::fromType<ServiceGroup::State>()},
            {"Error::Kind", QMetaEnum::fromType<Error::Kind>()},
            {"Outcome::Cause", QMetaEnum::fromType<Outcome::Cause>()},
            {"ServiceEvent::Kind", QMetaEnum::fromType<ServiceEvent::Kind>()},
        }
            .value(name);
    QVariantMap values;
    for (int i = 0; i < description.keyCount(); ++i)
        values.insert(description.key(i), description.value(i));
    return values;
}

QVariant Rig::accessible(QQuickItem *item)
{
    QAccessibleInterface *face = QAccessible::queryAccessibleInterface(item);
    if (!face)
        return {};
    const QAccessibleActionInterface *actions = face->actionInterface();
    return QVariantMap{{"role", int(face->role())},
                       {"name", face->text(QAccessible::Name)},
                       {"description", face->text(QAccessible::Description)},
                       {"checked", bool(face->state().checked)},
                       {"actions", actions ? actions->actionNames() : QStringList()}};
}

void Rig::pressAccessibly(QQuickItem *item)
{
    QAccessible::queryAccessibleInterface(item)->actionInterface()->doAction(
        QAccessibleActionInterface::pressAction());
}

void Rig::setApplicationColors(const QColor &window, const QColor &text)
{
    QPalette palette = QGuiApplication::palette();
    palette.setColor(QPalette::Window, window);
    palette.setColor(QPalette::WindowText, text);
    QGuiApplication::setPalette(palette);
}

QStringList Rig::manualExamples(const QString &file)
{
    QFile page(MANUAL_FOLDER "/" + file);
    if (!page.open(QIODevice::ReadOnly))
        return {};
    static const QRegularExpression block("(?s)```qml\n(.*?)```");
    QStringList examples;
    for (const QRegularExpressionMatch &match : block.globalMatch(QString(page.readAll())))
        examples.append(match.captured(1));
    return examples;
}

QString Rig::lint(const QString &code)
{
    const QTemporaryDir directory;
    QFile file(directory.filePath("Example.qml"));
    if (!file.open(QIODevice::WriteOnly))
        return file.errorString();
    file.write(code.toUtf8());
    file.close();

    QProcess qmllint;
    qmllint.setProcessChannelMode(QProcess::MergedChannels);
    qmllint.start(QMLLINT_PROGRAM, {"-I", IMPORT_PATH, file.fileName()});
    if (!qmllint.waitForFinished(120'000))
        return qmllint.errorString();
    // The exit code differs between releases of Qt.
    const QString output = qmllint.readAll();
    return qmllint.exitCode() != 0 || output.contains("Warning:") ? "qmllint: " + output
                                                                  : QString();
}

void Rig::saveScreenshot(QQuickItem *item, const QString &name)
{
    const QString directory = qEnvironmentVariable("STEWARD_SCREENSHOTS");
    if (!directory.isEmpty() && !item->window()->grabWindow().save(directory + '/' + name + ".png"))
        qWarning() << "cannot save a screenshot in" << directory;
}
