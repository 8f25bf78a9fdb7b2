#pragma once

#include "isolated/host/childprocess.h"
#include "isolated/host/openwork.h"
#include "isolated/host/stackinquiry.h"
#include "isolated/host/subscriptions.h"

#include <Steward/detail/isolated.h>

#include <QTimer>

namespace Steward::Isolation {

// The host's Worker for one run. It takes its child through the start and the stop, and turns what
// the child says into calls of the host's Context.
class StandIn final : public Worker, public Detail::RemoteWorker
{
    Q_OBJECT

public:
    // What the runs of a service share.
    struct Description
    {
        Detail::IsolatedWorker worker;
        // Of the signals that no receiver has had yet.
        std::shared_ptr<Detail::BacklogShare::Backlog> backlog =
            std::make_shared<Detail::BacklogShare::Backlog>(0);
    };

    StandIn(std::shared_ptr<const Description> description, std::shared_ptr<const Link> link);
    ~StandIn() override;

    Error start(Context) override;
    Error stop(QDeadlineTimer) override;
    CheckResult status() override { return m_probes[0].result; }
    CheckResult liveness() override { return m_probes[1].result; }
    CheckResult readiness() override { return m_probes[2].result; }

    bool hasRoomForWork() override;
    void offer(Detail::WorkTicket ticket, Detail::Work &work,
               std::chrono::steady_clock::time_point allowedUntil) override;
    void probe(Private::ProbeKind kind, std::function<void(const Error &)> answered) override;
    void watchProperties(QObject *receiver, std::function<void(QVariantMap)> arrived) override;
    void askForProperties() override;

    Downlink &downlink() { return m_downlink; }
    Subscriptions &subscriptions() { return m_subscriptions; }
    const QByteArray &answer() const { return m_work.answer(); }
    Detail::BacklogShare shareOf(const QByteArray &signal) const;

Q_SIGNALS:
    void propertiesArrived(const QVariantMap &values);

private:
    struct Probe
    {
        CheckResult result;
        std::function<void(const Error &)> answered;
    };

    enum class Phase {
        Heard,
        Ignored, // it has sent nonsense, and is being killed
        Ended,
    };

    void listen();
    void readNews();
    bool isStartOnItsWay();
    void receive(Message message);
    void receiveProbeAnswer(const Message &message);
    void receiveRepeat(const Message::Header &header);
    void waitFor(const QString &service);
    bool isBacklogOver(int times) const;
    void answerProbes(const CheckResult &result);
    void tellOfEnding();
    void followProcess();
    void processEnded();

    const std::shared_ptr<const Description> m_description;
    const Context m_context = Context::current();
    Downlink m_downlink;
    Subscriptions m_subscriptions{m_downlink};
    OpenWork m_work{m_context, *this, m_downlink};
    const std::shared_ptr<StackInquiry> m_stack = std::make_shared<StackInquiry>(m_downlink);
    std::array<Probe, 3> m_probes; // by kind
    std::unique_ptr<QObject> m_listener;
    std::optional<Message> m_heldBack; // a signal for which there is no room
    QTimer m_holdBack;
    int m_propertyWatchers = 0;

    Phase m_phase = Phase::Heard;
    bool m_hasSpoken = false;
    bool m_isStartOnItsWay = false;
    bool m_hasFailedRepeat = false;
    bool m_isToldToDrain = false;
    std::optional<QDeadlineTimer> m_toldDeadline; // once it has been told to end
    bool m_isToldAsSound = true;
    std::optional<QPromise<Error>> m_step; // the start or the stop, while it lasts
    bool m_isStopping = false;
    std::optional<Error> m_stopError; // once the child is done
    std::atomic<bool> m_isWaiting = false;
    Context::Alarm m_wait;
    ChildProcess m_process;
};

} // namespace Steward::Isolation
