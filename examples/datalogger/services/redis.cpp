#include "redis.h"

#include <hiredis.h>

#include <vector>

using Steward::Error;

namespace {

// Shorter than the 5 s that Steward gives a stop, so Disconnect works when the server hangs.
constexpr timeval ServerTimeout{3, 0};

QVariant toVariant(const redisReply &reply)
{
    if (reply.type == REDIS_REPLY_INTEGER)
        return QString::number(reply.integer);
    if (reply.type != REDIS_REPLY_ARRAY)
        return QString::fromUtf8(reply.str, qsizetype(reply.len));
    QVariantList elements;
    for (size_t i = 0; i < reply.elements; ++i)
        elements.append(toVariant(*reply.element[i]));
    return elements;
}

} // namespace

Redis::~Redis()
{
    redisFree(m_context);
}

Error Redis::open(const ServerSettings &settings)
{
    m_context =
        redisConnectWithTimeout(qUtf8Printable(settings.host), settings.port, ServerTimeout);
    if (!m_context || m_context->err || redisSetTimeout(m_context, ServerTimeout) != REDIS_OK) {
        return Error("cannot reach " + settings.host + ':' + QString::number(settings.port),
                     Error(m_context ? m_context->errstr : "out of memory"));
    }
    return settings.password.isEmpty() ? Error() : command({"AUTH", settings.password}).error;
}

Steward::Result<QVariant> Redis::command(const QStringList &words)
{
    QByteArrayList encoded;
    std::vector<const char *> arguments;
    std::vector<size_t> lengths;
    for (const QString &word : words) {
        const QByteArray &bytes = encoded.emplace_back(word.toUtf8());
        arguments.push_back(bytes.constData());
        lengths.push_back(size_t(bytes.size()));
    }

    const std::unique_ptr<redisReply, void (*)(void *)> reply(
        static_cast<redisReply *>(
            redisCommandArgv(m_context, int(words.size()), arguments.data(), lengths.data())),
        freeReplyObject);
    if (!reply)
        return {Error("lost the server", Error(m_context->errstr))};
    if (reply->type != REDIS_REPLY_ERROR)
        return {.value = toVariant(*reply)};

    const QString refusal = toVariant(*reply).toString();
    if (refusal.startsWith("WRONGPASS") || refusal.startsWith("NOAUTH"))
        return {Error(Error::Kind::Permanent, "wrong password")};
    return {Error(refusal)};
}
