#include "api/remote.h"
#include "isolated/child/workerserver.h"
#include "isolated/host/standin.h"
#include "isolated/wire/program.h"
#include "isolated/wire/values.h"
#include "platform/thisprogram.h"
#include "values/servicekind_p.h"

#include <Steward/isolated.h>

#include <cstdio>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using namespace Isolation;

namespace {

// Takes the place of a StandIn that cannot be had.
class Refuser final : public Worker // clazy:exclude=missing-qobject-macro
{
public:
    explicit Refuser(Error refusal) : m_refusal(std::move(refusal)) { }
    Error start(Context) override { return m_refusal; }

private:
    const Error m_refusal;
};

// Makes restarts quicker, from a service's first run until it has no more.
class LaunchPad
{
public:
    void keepReady()
    {
        const std::lock_guard lock(m_mutex);
        if (!m_ready)
            m_ready = Platform::ProcessGroup::keepReady();
    }

    void release()
    {
        const std::lock_guard lock(m_mutex);
        m_ready.reset();
    }

private:
    std::mutex m_mutex;
    std::shared_ptr<void> m_ready; // m_mutex
};

class SettingForChild final : public Setting
{
public:
    explicit SettingForChild(Request request) : m_request(std::move(request)) { }

    const void *setter() const override { return nullptr; }
    const std::type_info &setterType() const override { return typeid(SettingForChild); }
    const Request *request() const override { return &m_request; }

    bool hasSameSetter(const Setting &other) const override
    {
        return other.request()->function == m_request.function;
    }

    Error applyTo(QObject &worker) const override
    {
        if (auto *standIn = qobject_cast<StandIn *>(&worker)) {
            standIn->downlink().sendControl(
                {{Message::Kind::FirstSetting, 0, m_request.function, 0, m_request.setting},
                 m_request.arguments});
        }
        return {};
    }

private:
    const Request m_request;
};

bool isRefused(const Request &request, const char *function)
{
    if (request.refusal)
        qWarning() << "Steward::IsolatedHandle:" << function
                   << "does nothing:" << request.refusal.message();
    return request.refusal.isError();
}

Error refusalOfThread(const Service &service)
{
    if (!service.thread)
        return {};
    return {Error::Kind::InvalidConfiguration,
            u"service '%1': an isolated Worker has a process of its own; leave thread unset"_s.arg(
                service.name)};
}

} // namespace

quint32 enrol(const ChildFunction &function)
{
    return Program::instance().enrol(function);
}

Request requestFor(quint32 function, QByteArray arguments)
{
    if (function == 0) {
        return {.refusal = Error(u"the child process does not have that function, as it is named "
                                 u"before main() or in a plugin; name it in the program"_s)};
    }
    if (Error refusal = refusalOfSize(arguments, u"its arguments"))
        return {.refusal = std::move(refusal)};
    return {function, std::move(arguments)};
}

const QByteArray &answerAt(const Worker &standIn)
{
    return static_cast<const StandIn &>(standIn).answer();
}

Tap tapOfChild(quint32 write, const QMetaMethod &signal, ReadSignal read)
{
    if (!signal.isValid())
        qWarning("Steward::IsolatedHandle::connect: that function is no signal");
    if (!signal.isValid() || isRefused(requestFor(write, {}), "connect()"))
        return [](QObject &, const auto &) { return QMetaObject::Connection(); };

    const Message order{{Message::Kind::HearSignal, 0, write, 0, signal.methodIndex()}};
    return [order, read, name = QString::fromLatin1(signal.name())](
               QObject &worker, const std::shared_ptr<Channel> &channel) {
        auto *standIn = qobject_cast<StandIn *>(&worker);
        if (!standIn)
            return QMetaObject::Connection();
        return standIn->subscriptions().subscribe(order, [=](const Message &message) {
            std::shared_ptr<Delivery> delivery;
            try {
                delivery = read(message.payload, standIn->shareOf(message.payload));
            } catch (...) {
                Context::current().warn(u"dropped its signal "_s + name, whyUnreadable());
            }
            if (delivery)
                send(channel, std::move(delivery));
            return isOpen(*channel);
        });
    };
}

std::shared_ptr<MirrorState> mirrorOfChild(const Reach &reach, Request getter,
                                           const QMetaMethod &changed,
                                           Reading (*read)(const QByteArray &))
{
    if (!changed.isValid())
        qWarning("Steward::IsolatedHandle::mirror: that function is no signal");
    if (!changed.isValid() || isRefused(getter, "mirror()"))
        return nullptr;

    const Message order{{Message::Kind::WatchGetter, 0, getter.function, 0, changed.methodIndex()},
                        getter.arguments};
    // For the service's thread. Each child sends a value before its start is over.
    const auto latest = std::make_shared<std::optional<QByteArray>>();
    const auto readLatest = [latest, read](QObject &) {
        return *latest ? read(**latest) : nullptr;
    };
    const auto tap = [order, kept = std::weak_ptr(latest)](QObject &worker,
                                                           const std::function<void()> &note) {
        auto *standIn = qobject_cast<StandIn *>(&worker);
        if (!standIn)
            return QMetaObject::Connection();
        return standIn->subscriptions().subscribe(order, [kept, note](const Message &reading) {
            const auto latest = kept.lock(); // The mirror owns it.
            if (!latest)
                return false;
            *latest = reading.header.function ? std::optional(reading.payload) : std::nullopt;
            note();
            return true;
        });
    };
    return makeMirror(*reach.signalRelay, readLatest, tap);
}

void setInChild(const Reach &reach, Request setting)
{
    static constinit std::atomic<quint32> count = 0;
    setting.setting = ++count;
    if (!isRefused(setting, "set()"))
        set(reach, std::make_shared<SettingForChild>(std::move(setting)));
}

Service isolatedService(const Reach &reach, const QString &name, IsolatedWorker worker)
{
    const auto description =
        std::make_shared<const StandIn::Description>(StandIn::Description{std::move(worker)});
    const auto launchPad = std::make_shared<LaunchPad>();
    const auto build = [description, launchPad]() -> std::unique_ptr<Worker> {
        if (const Error refusal = Program::instance().refusalOf(description->worker))
            return std::make_unique<Refuser>(refusal);
        const auto link = std::make_shared<Link>();
        if (const Error error = link->create())
            return std::make_unique<Refuser>(Error(u"its process could have no channel"_s, error));
        launchPad->keepReady();
        return std::make_unique<StandIn>(description, link);
    };
    Service service = callableService(reach, name, build);
    editKind(service, [launchPad](ServiceKindPrivate &kind) {
        kind.hasRemoteWorker = true;
        kind.join = refusalOfThread;
        kind.leave = [launchPad] { launchPad->release(); };
    });
    return service;
}

std::optional<int> serveIsolated(int argc, char **argv,
                                 std::initializer_list<const std::type_info *> workers)
{
    Program &program = Program::instance();
    program.complete(workers);
    if (argc < 2 || argv[1] != Program::ChildFlag)
        return std::nullopt;
    if (argc > 3 && QLatin1StringView(argv[3]) != program.build())
        return Program::OtherBuildCode;

    Platform::ignoreRequestsToEnd();
    Uplink *uplink = argc > 3 ? Uplink::join(QString::fromLatin1(argv[2])) : nullptr;
    if (!uplink) {
        std::fprintf(stderr, "%s is for Steward's own child processes.\n", argv[1]);
        return EXIT_FAILURE;
    }
    return WorkerServer::serve(*uplink);
}

} // namespace Steward::Detail
