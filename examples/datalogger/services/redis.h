#pragma once

#include <Steward/Result>

#include <QStringList>
#include <QVariant>

struct redisContext;

struct ServerSettings
{
    QString host;
    quint16 port = 0;
    QString password;
};

// A blocking connection to a Redis server, through hiredis. Every wait has a time limit.
class Redis
{
public:
    Redis() = default;
    ~Redis();
    Q_DISABLE_COPY_MOVE(Redis)

    Steward::Error open(const ServerSettings &settings);
    // The reply as text, or as nested QVariantLists of text. A refused password is Permanent.
    Steward::Result<QVariant> command(const QStringList &words);

private:
    redisContext *m_context = nullptr;
};
