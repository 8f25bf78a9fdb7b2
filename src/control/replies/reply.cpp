#include "control/replies/reply.h"

#include "control/replies/commands.h"
#include "control/wire/protocol.h"
#include "values/text.h"

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

class FixedReply final : public Reply
{
public:
    explicit FixedReply(Messages messages) : m_messages(std::move(messages)) { }
    Messages next() override { return std::exchange(m_messages, {}); }

private:
    Messages m_messages;
};

} // namespace

std::unique_ptr<Reply> replyTo(const QByteArray &request, const Group &controller,
                               StackReader &stackReader)
{
    const qsizetype length = request.indexOf('\n');
    if (length < 0)
        return refusal(u"a request has %1 bytes at most"_s.arg(LongestRequest));
    const QJsonObject fields = QJsonDocument::fromJson(request.first(length)).object();
    if (fields[u"version"].toInt() != ProtocolVersion) {
        return refusal(
            u"the request was not understood; use the stewardctl of the application's Steward"_s);
    }
    if (!controller->group())
        return controllerHasGone();

    const QString command = fields[u"command"].toString();
    const QString name = fields[u"name"].toString();
    if (command == u"status")
        return replyToStatus(controller);
    if (command == u"watch")
        return replyToWatch(controller);
    if (command == u"restart")
        return replyToOrder(controller, Order::Restart, name);
    if (command == u"start")
        return replyToOrder(controller, Order::Start, name);
    if (command == u"stop")
        return replyToOrder(controller, Order::Stop, name);
    if (command == u"stacks")
        return replyToStacks(controller, name, stackReader);
    return refusal(u"the application's Steward has no command '%1'"_s.arg(command));
}

std::unique_ptr<Reply> fixedReply(Messages messages)
{
    return std::make_unique<FixedReply>(std::move(messages));
}

std::unique_ptr<Reply> refusal(const QString &why)
{
    return fixedReply({ending(why)});
}

std::unique_ptr<Reply> controllerHasGone()
{
    return refusal(u"the application has destroyed its controller"_s);
}

QJsonObject ending(const QString &error)
{
    QJsonObject message{{u"type"_s, u"end"_s}};
    if (!error.isEmpty())
        message[u"error"] = Detail::shortened(error);
    return message;
}

bool isEnding(const QJsonObject &message)
{
    return message[u"type"].toString() == u"end";
}

} // namespace Steward::Control
