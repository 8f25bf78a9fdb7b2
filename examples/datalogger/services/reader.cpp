#include "reader.h"

using namespace std::chrono_literals;

namespace {

constexpr qsizetype SamplesPerCommit = 500;

// The reply is [[stream, [[id, [field, value, ...]], ...]]].
QList<Sample> parseSamples(const QVariant &reply)
{
    QList<Sample> samples;
    const QVariantList entries = reply.toList().value(0).toList().value(1).toList();
    for (const QVariant &entry : entries) {
        Sample &sample = samples.emplace_back();
        sample.id = entry.toList().value(0).toString();
        const QVariantList fields = entry.toList().value(1).toList();
        for (qsizetype i = 0; i + 1 < fields.size(); i += 2) {
            if (fields[i] == "sensor")
                sample.sensor = fields[i + 1].toString();
            else if (fields[i] == "value")
                sample.value = fields[i + 1].toString();
        }
    }
    return samples;
}

} // namespace

Steward::Error Reader::start(Steward::Context context)
{
    if (Steward::Error error = m_redis.open(m_settings))
        return error;
    const auto group = m_redis.command({"XGROUP", "CREATE", "samples", "loggers", "0", "MKSTREAM"});
    if (group.error && !group.error.message().startsWith("BUSYGROUP")) // That one means "exists".
        return group.error;

    // Saving the pending samples is part of the start. While they cannot be stored, the reader is
    // never Running, and so the status bar does not turn green between two attempts.
    if (Steward::Error error = copy({"STREAMS", "samples", "0"}))
        return error;

    context.every(200ms, [this] { return copy({"COUNT", "10000", "STREAMS", "samples", ">"}); });
    return {};
}

// Once begun, this goes on to its end, even at quit. Steward keeps the database up until then.
Steward::Error Reader::copy(const QStringList &request)
{
    const auto reply =
        m_redis.command(QStringList{"XREADGROUP", "GROUP", "loggers", "logger"} + request);
    if (reply.error)
        return reply.error;

    const QList<Sample> samples = parseSamples(*reply.value);
    for (qsizetype saved = 0; saved < samples.size(); saved += SamplesPerCommit) {
        context().reportProgress(QString("Saved %1 of %2 samples").arg(saved).arg(samples.size()),
                                 double(saved) / double(samples.size()));
        if (Steward::Error error = save(samples.mid(saved, SamplesPerCommit)))
            return error;
    }
    if (!samples.isEmpty())
        context().reportProgress();
    return {};
}

Steward::Error Reader::save(const QList<Sample> &samples)
{
    const auto insert = [samples](Database &database) { return database.insert(samples); };
    if (Steward::Error error = m_database.call(insert).result().error)
        return error;

    QStringList acknowledgement{"XACK", "samples", "loggers"};
    for (const Sample &sample : samples)
        acknowledgement.append(sample.id);
    return m_redis.command(acknowledgement).error;
}
