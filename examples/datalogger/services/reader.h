#pragma once

#include "database.h"
#include "redis.h"

// Copies the Redis stream "samples" into the database. The server keeps a sample as pending until
// the reader acknowledges it, and the reader does that only after the commit. So however a run
// ends, the next one finds what was not saved.
class Reader : public Steward::Worker
{
public:
    Reader(const ServerSettings &settings, const DatabaseHandle &database)
        : m_settings(settings),
          m_database(database)
    {
    }

    Steward::Error start(Steward::Context context) override;

private:
    Steward::Error copy(const QStringList &request);
    Steward::Error save(const QList<Sample> &samples);

    ServerSettings m_settings;
    DatabaseHandle m_database;
    Redis m_redis;
};
