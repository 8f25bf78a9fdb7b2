#pragma once

#include "api/groupref.h"

#include <QJsonObject>

namespace Steward::Control {

class StackReader;

using Group = std::shared_ptr<Detail::GroupRef>;
using Messages = QList<QJsonObject>;

// The answer to one request, which may take its time.
class Reply
{
public:
    virtual ~Reply() = default;
    // What there is to say now, if anything. It returns at once, and is not called after an ending.
    virtual Messages next() = 0;
};

// Carries out a request, as it came from the client.
std::unique_ptr<Reply> replyTo(const QByteArray &request, const Group &controller,
                               StackReader &stackReader);

// A reply that is complete from the start.
std::unique_ptr<Reply> fixedReply(Messages messages);
std::unique_ptr<Reply> refusal(const QString &why);
std::unique_ptr<Reply> controllerHasGone();

// The last message of each reply. With no error, the request has succeeded.
QJsonObject ending(const QString &error = {});
bool isEnding(const QJsonObject &message);

} // namespace Steward::Control
