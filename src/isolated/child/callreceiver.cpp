#include "isolated/child/callreceiver.h"

#include "api/remote.h"
#include "isolated/wire/program.h"
#include "isolated/wire/values.h"

namespace Steward::Isolation {

using Detail::Work;

namespace {

std::shared_ptr<Work> workFor(const Message &message, QByteArray &answer)
{
    return Program::instance().function<Detail::ChildFunction::Prepare>(message.header.function)(
        message.payload, answer);
}

// So that the host takes a long call for busy, and not for hung.
std::optional<Duration> timeLeftOf(const Message::Header &header)
{
    using Clock = std::chrono::steady_clock;
    if (header.kind != Message::Kind::Call || header.value == 0)
        return std::nullopt;
    return std::chrono::floor<Duration>(Clock::time_point(Clock::duration(header.value))
                                        - Clock::now());
}

class FirstSetting final : public Detail::Setting
{
public:
    explicit FirstSetting(Message message) : m_message(std::move(message)) { }

    // The host sends one for each setter.
    const void *setter() const override { return nullptr; }
    const std::type_info &setterType() const override { return typeid(FirstSetting); }
    bool hasSameSetter(const Setting &) const override { return false; }

    Error applyTo(QObject &worker) const override
    {
        QByteArray none;
        const std::shared_ptr<Work> post = workFor(m_message, none);
        post->invoke(&worker);
        Work::answer(post, {});
        return {};
    }

private:
    const Message m_message;
};

} // namespace

// It does nothing if the host has recalled it by the time of its turn.
class CallReceiver::Call final : public Work
{
public:
    Call(CallReceiver &receiver, Message message)
        : Work({Kind::FromHost, timeLeftOf(message.header),
                Detail::SourceLocation::at(receiver.nameOf(message.header.function), 0)}),
          m_receiver(receiver),
          m_message(std::move(message))
    {
    }

    Rest invoke(QObject *worker) override
    {
        const Message::Header &header = m_message.header;
        Uplink &uplink = m_receiver.m_uplink;
        m_hasBegun = uplink.mayBeginWork() && uplink.link().memory().gate.pass(header.number);
        if (!m_hasBegun)
            return {};
        // A post that has waited for this Worker may bring the very value that it began with.
        if (header.kind == Message::Kind::Setting
            && std::exchange(m_receiver.m_settings[header.function], header.value)
                   == header.value) {
            return {};
        }

        try {
            m_typed = workFor(m_message, m_answer);
        } catch (...) {
            m_refusal = Error(QStringLiteral("it did not run, as an argument is unreadable"),
                              whyUnreadable());
            return {};
        }
        m_message.payload.clear();
        Rest rest = m_typed->invoke(worker);
        if (!std::holds_alternative<std::monostate>(rest)) {
            m_cancellation.emplace().start();
            m_receiver.m_suspended.insert(header.number, m_cancellation->future());
            uplink.tell({{Message::Kind::Suspended, header.number}});
        }
        return rest;
    }

    bool collect() override { return m_typed->collect(); }

    void release() override
    {
        if (m_typed)
            m_typed->release();
    }

    bool isCancelled() const override
    {
        return m_hasBegun && m_cancellation && m_cancellation->isCanceled();
    }
    std::optional<QFuture<void>> callersFuture() override { return m_cancellation->future(); }

private:
    void send(const std::shared_ptr<Work> &, const Error &ending) override
    {
        if (!m_hasBegun)
            return;
        const Error &error = m_refusal ? m_refusal : ending;
        const Detail::WorkTicket ticket = m_message.header.number;
        Uplink &uplink = m_receiver.m_uplink;
        if (m_cancellation)
            m_receiver.m_suspended.remove(ticket);
        if (m_typed && !error)
            Work::answer(m_typed, {});
        const Error problem =
            error ? error
                  : uplink.send({{Message::Kind::Finished, ticket}, std::move(m_answer)},
                                u"the call ran, but its result");
        if (problem)
            uplink.tell({{Message::Kind::Unfinished, ticket}, Detail::encoded(problem)});
    }

    CallReceiver &m_receiver;
    Message m_message;
    bool m_hasBegun = false;
    Error m_refusal;
    std::shared_ptr<Work> m_typed;
    QByteArray m_answer;
    std::optional<QPromise<void>> m_cancellation;
};

CallReceiver::CallReceiver(Uplink &uplink, Detail::Reach reach)
    : m_uplink(uplink),
      m_reach(std::move(reach)),
      m_work(uplink.link().work())
{
}

void CallReceiver::addFirstSetting(const Message &message)
{
    m_settings.insert(message.header.function, message.header.value);
    Detail::set(m_reach, std::make_shared<FirstSetting>(message));
}

void CallReceiver::listen(const Context &context, std::function<void()> beforeWork)
{
    const auto read = [this, context, beforeWork = std::move(beforeWork)] {
        m_work.look();
        while (std::optional<Message> message = m_work.next())
            receive(std::move(*message));
        m_work.rest();
        beforeWork();
        Detail::executeWork(context);
        m_work.linger();
    };
    // Inside a callback's own event loop, each recall would only leave another copy to wait here.
    m_uplink.link()
        .listen(Link::Bell::ChildsWorker, std::bind_front(Detail::inTurn, context, read))
        .release()
        ->setParent(context.scope());
}

void CallReceiver::receive(Message message)
{
    if (message.header.kind == Message::Kind::Resume) {
        m_uplink.resume(message.header.number);
    } else if (message.header.kind == Message::Kind::CancelCall) {
        m_suspended.value(message.header.number).cancel();
    } else {
        std::ignore =
            Detail::submit(*m_reach.route, std::make_shared<Call>(*this, std::move(message)));
    }
}

const char *CallReceiver::nameOf(quint32 function)
{
    QByteArray &name = m_names[function];
    if (name.isEmpty())
        name = Program::instance().nameOf(function);
    return name.constData();
}

} // namespace Steward::Isolation
