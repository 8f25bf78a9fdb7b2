#include "isolated/host/standin.h"

#include "isolated/wire/program.h"
#include "isolated/wire/values.h"

#include <QCoreApplication>
#include <QLocale>
#include <QLoggingCategory>

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

namespace Steward::Isolation {

using Detail::decoded;

namespace {

// Past this, the child's signals wait in the child, and so does the thread that emits them.
constexpr qsizetype LargestBacklog = qsizetype(64) << 20;
constexpr qsizetype BytesAroundSignal = 256;
constexpr std::size_t MostOrdersWaiting = 100'000;
constexpr Duration BacklogLookInterval = 5ms;

CheckResult heldBack()
{
    return {Health::Degraded, u"it waits for a receiver of its signals, which is far behind"_s};
}

Error errorIn(const Message &message)
{
    return std::get<0>(decoded<Error>(message.payload));
}

void finish(std::optional<QPromise<Error>> &step, const Error &result)
{
    if (std::optional<QPromise<Error>> promise = std::exchange(step, std::nullopt)) {
        promise->addResult(result);
        promise->finish();
    }
}

// Through the host's filter and message handler.
void logAgain(const Message &message)
{
    const auto [category, file, function, text] =
        decoded<QByteArray, QByteArray, QByteArray, QString>(message.payload);
    const QLoggingCategory filter(category.constData());
    const QMessageLogger logger(file.isNull() ? nullptr : file.constData(),
                                int(message.header.number),
                                function.isNull() ? nullptr : function.constData());
    const quint32 type = message.header.function;
    (type == QtDebugMsg     ? logger.debug(filter)
     : type == QtInfoMsg    ? logger.info(filter)
     : type == QtWarningMsg ? logger.warning(filter)
                            : logger.critical(filter))
            .noquote()
        << text;
}

} // namespace

StandIn::StandIn(std::shared_ptr<const Description> description, std::shared_ptr<const Link> link)
    : m_description(std::move(description)),
      m_downlink(link),
      m_process(m_context, link, m_context.guard([this] { followProcess(); }))
{
    using Application = QCoreApplication;
    m_downlink.sendControl(
        {{Message::Kind::Hello},
         Detail::encoded(m_context.name(), Application::arguments(), Application::applicationName(),
                         Application::applicationVersion(), Application::organizationName(),
                         Application::organizationDomain(), Application::libraryPaths(), QLocale(),
                         QLocale() == QLocale::system())});
    m_holdBack.setSingleShot(true);
    m_holdBack.callOnTimeout(this, &StandIn::listen);
}

// The process has ended by now, unless the run was abandoned.
StandIn::~StandIn()
{
    m_stack->close();
    if (m_listener)
        m_work.end();
}

Error StandIn::start(Context)
{
    const Detail::IsolatedWorker &worker = m_description->worker;
    m_downlink.sendControl(
        {{Message::Kind::Start, 0, worker.factory.function}, worker.factory.arguments});
    if (Error refusal = m_process.begin(worker.configure))
        return refusal;

    const std::shared_ptr<const Link> &link = m_downlink.link();
    Detail::delegateTo(m_context, this, {link, &link->memory().gate},
                       {link, &link->memory().activity},
                       std::bind_front(&StackInquiry::ask, m_stack));
    m_listener = link->listen(Link::Bell::Host, [this] { listen(); });
    m_step.emplace().start();
    m_context.startedWhen(m_step->future());
    return {};
}

Error StandIn::stop(QDeadlineTimer)
{
    m_isStopping = true;
    m_step.emplace().start();
    m_context.stoppedWhen(m_step->future());
    followProcess();
    m_downlink.sendControl({{Message::Kind::Stop}});
    return {};
}

// Work does not overtake an order, such as to connect a signal.
bool StandIn::hasRoomForWork()
{
    return !m_downlink.work().isBehind() && m_downlink.ordersWaiting() == 0;
}

void StandIn::offer(Detail::WorkTicket ticket, Detail::Work &work,
                    std::chrono::steady_clock::time_point allowedUntil)
{
    if (!m_toldDeadline && m_context.isCancelled())
        tellOfEnding();
    m_work.offer(ticket, work, allowedUntil.time_since_epoch().count());
}

void StandIn::probe(Private::ProbeKind kind, std::function<void(const Error &)> answered)
{
    m_probes.at(std::size_t(kind)).answered = std::move(answered);
    if (m_holdBack.isActive())
        answerProbes(heldBack());
    else
        m_downlink.sendControl({{Message::Kind::Probe, quint32(kind)}});
}

void StandIn::watchProperties(QObject *receiver, std::function<void(QVariantMap)> arrived)
{
    ++m_propertyWatchers;
    connect(this, &StandIn::propertiesArrived, receiver, std::move(arrived));
    connect(receiver, &QObject::destroyed, &m_holdBack, [this] {
        if (--m_propertyWatchers == 0)
            m_downlink.sendControl({{Message::Kind::WatchProperties, false}});
    });
}

void StandIn::askForProperties()
{
    m_downlink.sendControl({{Message::Kind::WatchProperties, true}});
}

Detail::BacklogShare StandIn::shareOf(const QByteArray &signal) const
{
    return {m_description->backlog, signal.size() + BytesAroundSignal};
}

// One round, so that a child that never pauses leaves this thread's event loop turning.
void StandIn::listen()
{
    m_context.guard([this] {
        m_downlink.flush();
        readNews();
        if (m_phase != Phase::Heard)
            return;
        if (!m_heldBack) {
            m_holdBack.stop();
            return m_downlink.news().rest();
        }
        m_holdBack.start(BacklogLookInterval);
        if (m_step && !m_isStopping)
            m_context.reportProgress(heldBack().message);
        answerProbes(heldBack());
    })();
    Detail::executeWork(m_context);
}

void StandIn::readNews()
{
    RingReader &news = m_downlink.news();
    news.look();
    try {
        if (m_downlink.ordersWaiting() > MostOrdersWaiting)
            throw Error(u"it asks, and does not read the answers"_s);
        while (m_phase == Phase::Heard && !isStartOnItsWay()) {
            std::optional<Message> message =
                m_heldBack ? std::exchange(m_heldBack, {}) : news.next();
            if (!message)
                return;
            m_hasSpoken = true;
            // A run that is ending gets more, so that a frozen receiver does not cost it its
            // `stop`.
            const bool hasEnded = m_process.state() == QProcess::NotRunning;
            if (message->header.kind != Message::Kind::Signal
                || !isBacklogOver(hasEnded         ? 4
                                  : m_toldDeadline ? 2
                                                   : 1)) {
                receive(std::move(*message));
            } else if (hasEnded) {
                m_context.warn(u"dropped a signal"_s, Error(u"its receiver is far behind"_s));
            } else {
                m_heldBack = std::move(message);
                return;
            }
        }
    } catch (...) {
        if (m_phase == Phase::Heard)
            m_phase = Phase::Ignored;
        m_context.fail(Error::fromCurrentException(u"reading a message from its process"_s));
        m_process.group().kill();
    }
}

// The end of the start reaches the Controller through the event loop. A failure that overtook it
// would count as one of the start.
bool StandIn::isStartOnItsWay()
{
    m_isStartOnItsWay =
        m_isStartOnItsWay && !m_context.isCancelled() && !Detail::isRunning(m_context);
    return m_isStartOnItsWay;
}

void StandIn::receive(Message message)
{
    const Message::Header &header = message.header;
    switch (header.kind) {
    case Message::Kind::Started:
        m_isStartOnItsWay = true;
        return m_isStopping ? void() : finish(m_step, {});
    case Message::Kind::Suspended:
        return m_work.suspended(header.number);
    case Message::Kind::Finished:
        return m_work.finished(header.number, std::move(message.payload));
    case Message::Kind::Unfinished:
        return m_work.unfinished(header.number, errorIn(message), m_isStopping);
    case Message::Kind::Signal:
    case Message::Kind::Reading:
        return m_subscriptions.receive(message);
    case Message::Kind::Properties:
        Q_EMIT propertiesArrived(
            decodedProperties(message.payload, *m_description->worker.metaObject));
        return;
    case Message::Kind::ProbeAnswer:
        return receiveProbeAnswer(message);
    case Message::Kind::Stack:
        return m_stack->answer(std::get<0>(decoded<QString>(message.payload)));
    case Message::Kind::Repeat:
        return receiveRepeat(header);
    case Message::Kind::Failed:
        m_context.fail(errorIn(message));
        if (m_isToldAsSound) // and so it waits to hear whether it still is
            m_toldDeadline.reset();
        tellOfEnding();
        return m_work.runHasFailed();
    case Message::Kind::Completed:
        return m_context.complete();
    case Message::Kind::HealthChanged:
        return m_context.refreshHealth();
    case Message::Kind::Progress:
        return std::apply(std::bind_front(&Context::reportProgress, m_context),
                          decoded<QString, double>(message.payload));
    case Message::Kind::Warning:
        return std::apply(std::bind_front(&Context::warn, m_context),
                          decoded<QString, Error>(message.payload));
    case Message::Kind::Log:
        return logAgain(message);
    case Message::Kind::WaitFor:
        return waitFor(std::get<0>(decoded<QString>(message.payload)));
    case Message::Kind::OwnWorkBegan:
        return m_work.ownWorkBegan(header.number, Duration(header.value));
    case Message::Kind::OwnWorkEnded:
        return m_work.ownWorkEnded(header.number);
    case Message::Kind::Done:
        m_stopError = errorIn(message);
        return;
    default:
        throw Error(u"%1 is no kind of message"_s.arg(quint32(header.kind)));
    }
}

void StandIn::receiveProbeAnswer(const Message &message)
{
    const auto [text, thrown] = decoded<QString, Error>(message.payload);
    const quint32 health = message.header.function;
    if (message.header.number >= m_probes.size() || health > quint32(Health::Unhealthy))
        throw Error(u"that is no answer to a probe"_s);
    Probe &probe = m_probes.at(message.header.number);
    probe.result = {Health(health), text};
    if (const auto answered = std::exchange(probe.answered, nullptr))
        answered(thrown);
}

// The service remembers each failure, and a run can have only one.
void StandIn::receiveRepeat(const Message::Header &header)
{
    const auto news = Detail::RepeatNews(header.number);
    if (news != Detail::RepeatNews::Failed || !std::exchange(m_hasFailedRepeat, true))
        Detail::noteRepeat(m_context, std::size_t(header.value), news);
}

// On a helper, as this thread has to go on hearing the child.
void StandIn::waitFor(const QString &service)
{
    if (m_isWaiting.exchange(true))
        throw Error(u"it waits for two services at once"_s);
    m_wait = m_context.setAlarm(QDeadlineTimer(0), [this, service] {
        const Error result = m_context.waitFor(service);
        m_isWaiting = false;
        m_downlink.sendControl(
            {{Message::Kind::WaitIsOver, m_context.isCancelled()}, Detail::encoded(result)});
    });
}

bool StandIn::isBacklogOver(int times) const
{
    return *m_description->backlog > LargestBacklog * times;
}

void StandIn::answerProbes(const CheckResult &result)
{
    for (Probe &probe : m_probes) {
        if (const auto answered = std::exchange(probe.answered, nullptr)) {
            probe.result = result;
            answered({});
        }
    }
}

void StandIn::tellOfEnding()
{
    if (m_context.drainToken().stop_requested() && !std::exchange(m_isToldToDrain, true))
        m_downlink.sendControl({{Message::Kind::Drain}});
    if (!m_context.isCancelled())
        return;

    constexpr Duration Jitter = 5ms;
    const QDeadlineTimer deadline = m_process.deadlineForWorker();
    const bool isSound = Detail::isSound(m_context);
    if (std::exchange(m_isToldAsSound, isSound) == isSound && m_toldDeadline
        && deadline <= *m_toldDeadline + Jitter && *m_toldDeadline <= deadline + Jitter) {
        return;
    }
    m_toldDeadline = deadline;
    m_downlink.sendControl({{Message::Kind::Cancel, quint32(m_context.cancelReason()), isSound, 0,
                             ticksOf(deadline)}});
}

void StandIn::followProcess()
{
    if (!m_listener && m_phase != Phase::Ended)
        return; // it could not be launched
    if (m_process.state() != QProcess::NotRunning)
        return tellOfEnding();
    if (m_phase != Phase::Ended) {
        readNews();
        if (m_phase == Phase::Heard && m_isStartOnItsWay) // and so there may be more to read
            return m_process.nudge();
        processEnded();
    }
    if (!m_process.clearUp())
        return;
    // A start that ends here has already failed the run, or was cancelled.
    finish(m_step, m_isStopping ? m_stopError.value_or(Error())
                                : Error(Error::Kind::Cancelled, u"cancelled while starting"_s));
}

void StandIn::processEnded()
{
    const Phase before = std::exchange(m_phase, Phase::Ended);
    if (before == Phase::Ended) // a receiver has run an event loop
        return;
    m_listener.reset();
    m_holdBack.stop();
    m_stack->close();

    const bool isClean = m_stopError && m_process.hasExitedWith(0) && m_context.isCancelled();
    if (!m_hasSpoken && m_process.hasExitedWith(Program::OtherBuildCode)) {
        m_context.fail({Error::Kind::Permanent,
                        u"its process would be another build, as the program or one of its "
                        u"libraries has been replaced; restart the program"_s});
    } else if (!isClean && before == Phase::Heard && m_isStopping) {
        m_stopError = m_process.howItEnded();
    } else if (!isClean && before == Phase::Heard) {
        m_context.fail(m_process.howItEnded());
    }
    m_work.end();
    answerProbes({});
}

} // namespace Steward::Isolation
