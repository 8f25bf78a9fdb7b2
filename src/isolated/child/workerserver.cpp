#include "isolated/child/workerserver.h"

#include "api/remote.h"
#include "isolated/wire/program.h"
#include "isolated/wire/values.h"
#include "platform/thisprogram.h"
#include "values/errorstack.h"
#include "values/servicekind_p.h"

#include <QCoreApplication>
#include <QLocale>

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

using Detail::ChildFunction;

namespace {

// Calls a function once the work before it has had its turn, or with the reason why not.
class Step final : public Detail::Work
{
public:
    explicit Step(std::function<void(const Error &)> function)
        : Work({Kind::FromHost, {}, Detail::SourceLocation::unknown()}),
          m_function(std::move(function))
    {
    }

    Rest invoke(QObject *) override { return {}; }

private:
    void send(const std::shared_ptr<Work> &, const Error &error) override { m_function(error); }

    const std::function<void(const Error &)> m_function;
};

Message awaitMessage(const Link &link, RingReader &control)
{
    for (;;) {
        control.look();
        if (std::optional<Message> message = control.next())
            return std::move(*message);
        control.rest();
        link.wait(Link::Bell::ChildsControl);
    }
}

} // namespace

// The application object says what the host's does, so QSettings and plugins work as on a thread.
int WorkerServer::serve(Uplink &uplink)
{
    RingReader control(uplink.link().control());
    const auto [name, arguments, application, version, organization, domain, libraryPaths, locale,
                isSystemLocale] =
        Detail::decoded<QString, QStringList, QString, QString, QString, QString, QStringList,
                        QLocale, bool>(awaitMessage(uplink.link(), control).payload);
    Platform::nameThisProcess(name);

    QList<QByteArray> words;
    std::vector<char *> argv;
    for (const QString &argument : arguments)
        argv.push_back(words.emplaceBack(argument.toLocal8Bit()).data());
    int argc = int(argv.size());
    argv.push_back(nullptr);

    const QCoreApplication child(argc, argv.data());
    QCoreApplication::setApplicationName(application);
    QCoreApplication::setApplicationVersion(version);
    QCoreApplication::setOrganizationName(organization);
    QCoreApplication::setOrganizationDomain(domain);
    QCoreApplication::setLibraryPaths(libraryPaths);
    if (!isSystemLocale)
        QLocale::setDefault(locale);

    WorkerServer(uplink, control, name).run();
    uplink.tell({{Message::Kind::Done}, Detail::encoded(uplink.stopError())});
    return EXIT_SUCCESS;
}

WorkerServer::WorkerServer(Uplink &uplink, RingReader &control, QString name)
    : m_uplink(uplink),
      m_name(std::move(name)),
      m_control(control)
{
}

void WorkerServer::run()
{
    connect(&m_controller, &Controller::serviceChanged, this, &WorkerServer::followOwnService);
    const auto listener =
        m_uplink.link().listen(Link::Bell::ChildsControl, [this] { readOrders(); });
    readOrders();
    while (!m_isOver) {
        QCoreApplication::exec();
        if (!m_isOver)
            m_uplink.fail(Error(u"the Worker has asked the application to quit"_s));
    }
}

// However its run ends, the Controller takes that for a failure.
void WorkerServer::followOwnService(const ServiceInfo &info)
{
    if (info.state == ServiceState::Running
        && std::exchange(m_ownHealth, info.health) != info.health)
        m_uplink.refreshHealth();
    if (info.state != ServiceState::Failed)
        return;
    if (m_uplink.context().name().isEmpty())
        m_uplink.fail(info.error); // it got no thread
    m_isOver = true;
    QCoreApplication::exit();
}

void WorkerServer::readOrders()
{
    const std::lock_guard lock(m_ordersMutex);
    m_control.look();
    while (!m_awaitsRun) {
        const std::optional<Message> order = m_control.next();
        if (!order)
            return m_control.rest();
        obey(*order);
    }
}

void WorkerServer::obey(const Message &order)
{
    const Message::Header &header = order.header;
    switch (header.kind) {
    case Message::Kind::FirstSetting:
        return m_calls.addFirstSetting(order);
    case Message::Kind::HearSignal:
        return m_publisher.hearSignal(header);
    case Message::Kind::WatchGetter:
        return m_publisher.watchGetter(order);
    case Message::Kind::Unsubscribe:
        return m_publisher.unsubscribe(header.number);
    case Message::Kind::Start:
        return start(order);
    case Message::Kind::Probe:
        return probe(Private::ProbeKind(header.number));
    case Message::Kind::WatchProperties:
        QMetaObject::invokeMethod(
            this, std::bind_front(&WorkerServer::watchProperties, this, header.number != 0),
            Qt::QueuedConnection);
        return;
    case Message::Kind::TellStack:
        QMetaObject::invokeMethod(this, &WorkerServer::tellStack, Qt::QueuedConnection);
        return;
    case Message::Kind::Drain:
        return Detail::drain(m_uplink.context());
    case Message::Kind::Cancel:
        return m_uplink.cancel(Context::CancelReason(header.number), header.function != 0,
                               deadlineAt(header.value));
    case Message::Kind::Stop:
        // What the Worker has only just posted to itself comes first.
        m_uplink.beginStop();
        std::ignore = Detail::submit(*m_reach.route,
                                     std::make_shared<Step>([this](const Error &) { end(); }));
        return;
    case Message::Kind::WaitIsOver:
        return m_uplink.waitIsOver(std::get<0>(Detail::decoded<Error>(order.payload)),
                                   header.number != 0);
    default:
        Q_UNREACHABLE();
    }
}

void WorkerServer::start(const Message &order)
{
    Service service = Detail::callableService(m_reach, m_name, [this, order] {
        std::unique_ptr<Worker> worker = Program::instance().function<ChildFunction::Build>(
            order.header.function)(order.payload);
        m_workersClass = worker->metaObject();
        return worker;
    });
    editKind(service, [this](ServiceKindPrivate &kind) { kind.host = &m_uplink; });
    service.status = service.liveness = service.readiness = nullptr;
    service.stopTimeout = Duration::max();
    service.start = [this](const Context &context) {
        enter(context);
        return Error();
    };

    const auto tellOfStart = [this](const Error &error) {
        if (!error)
            m_uplink.tell({{Message::Kind::Started}});
    };
    m_awaitsRun = true;
    Error error = m_controller.addService(std::move(service));
    if (!error) {
        std::ignore = Detail::submit(*m_reach.route, std::make_shared<Step>(tellOfStart));
        error = m_controller.start();
    }
    if (error) {
        m_uplink.fail(error);
        m_isOver = true;
        QCoreApplication::exit();
    }
}

// On the Worker's thread, before the Worker is built.
void WorkerServer::enter(const Context &context)
{
    SharedMemory &memory = m_uplink.link().memory();
    if (const Detail::ChildTracer *tracer = Detail::ChildTracer::instance())
        tracer->watch(memory.crashNotes);
    Detail::reportToHost(context, &memory.activity);
    m_uplink.setContext(context);
    m_calls.listen(context, [this] { readOrders(); });

    std::unique_lock lock(m_ordersMutex);
    m_awaitsRun = false;
    lock.unlock();
    readOrders();
}

void WorkerServer::probe(Private::ProbeKind kind)
{
    Detail::probe(m_uplink.context(), kind, [this, kind](CheckResult result, const Error &thrown) {
        // Such as that a child of one of the Worker's Supervisors is down.
        if (const std::optional<ServiceInfo> own = m_controller.serviceInfo(m_name);
            kind == Private::ProbeKind::Status && own->state == ServiceState::Running
            && own->health > result.health) {
            result = {own->health, own->healthMessage};
        }
        m_uplink.tell({{Message::Kind::ProbeAnswer, quint32(kind), quint32(result.health)},
                       Detail::encoded(result.message, thrown)});
    });
}

void WorkerServer::watchProperties(bool isWanted)
{
    const auto changed = [this] {
        const QByteArray values = encodedProperties(m_properties->values(), *m_workersClass);
        if (const Error refusal = m_uplink.send({{Message::Kind::Properties}, values}, u"they"))
            m_uplink.warn(u"could not give its properties"_s, refusal);
    };
    if (!isWanted)
        m_properties.reset();
    else if (m_properties)
        m_properties->askForReading();
    else
        m_properties = std::make_unique<PropertyFeed>(m_uplink.context(), changed, nullptr);
}

void WorkerServer::tellStack()
{
    const Detail::ChildTracer *tracer = Detail::ChildTracer::instance();
    const QStringList frames = tracer ? tracer->look() : QStringList();
    m_uplink.tell({{Message::Kind::Stack}, Detail::encoded(frames.join(u'\n'))});
}

void WorkerServer::end()
{
    Detail::end(m_uplink.context());
}

} // namespace Steward::Isolation
