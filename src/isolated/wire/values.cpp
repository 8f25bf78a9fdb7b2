#include "isolated/wire/values.h"

#include "values/errorstack.h"

#include <Steward/isolated.h>

#include <QIODevice>
#include <QMetaProperty>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

using SteadyClock = std::chrono::steady_clock;
using PropertyBytes = QMap<QString, QByteArray>;

constexpr qsizetype LongestErrorText = 65'536;

// The child has looked the names up.
class ChildsStack final : public Detail::ErrorStack
{
public:
    explicit ChildsStack(QString frames) : m_frames(std::move(frames)) { }
    QStringList frames() const override { return m_frames.split(u'\n'); }

private:
    const QString m_frames;
};

// From the root cause outward, as a reader has to build them.
void writeLinks(QDataStream &stream, const Error &error)
{
    if (!error)
        return;
    writeLinks(stream, error.cause());
    const QStringList chain = error.chain();
    const bool hasText = chain.size() > error.cause().chain().size();
    stream << quint8(error.kind()) << (hasText ? chain.first().left(LongestErrorText) : QString());
}

QMetaType typeOfProperty(const QMetaObject &worker, const QString &name)
{
    return worker.property(worker.indexOfProperty(name.toUtf8().constData())).metaType();
}

} // namespace

void Detail::writeValue(QDataStream &stream, const Error &error)
{
    writeLinks(stream, error);
    stream << quint8(Error::Kind::NoError) << error.stack().join(u'\n');
}

void Detail::readValue(QDataStream &stream, Error &error)
{
    error = {};
    for (;;) {
        quint8 kind = 0;
        QString text;
        stream >> kind >> text;
        if (!QMetaEnum::fromType<Error::Kind>().valueToKey(kind))
            stream.setStatus(QDataStream::ReadCorruptData);
        if (stream.status() != QDataStream::Ok)
            return;
        if (Error::Kind(kind) == Error::Kind::NoError) {
            if (!text.isEmpty())
                error = ErrorStack::attach(error, std::make_shared<ChildsStack>(text));
            return;
        }
        error = Error(Error::Kind(kind), text, error);
    }
}

void Detail::readValue(QDataStream &stream, QByteArray &bytes)
{
    constexpr quint32 Null = 0xffff'ffff;
    quint32 size = 0;
    stream >> size;
    if (size == Null)
        return bytes.clear();
    if (size > stream.device()->bytesAvailable())
        return stream.setStatus(QDataStream::ReadPastEnd);
    bytes = QByteArray(qsizetype(size), Qt::Uninitialized);
    stream.readRawData(bytes.data(), int(size));
}

void Detail::requireEnd(const QDataStream &stream)
{
    if (stream.status() != QDataStream::Ok || !stream.atEnd())
        throw Error(
            u"a value was not read as it was written; check its operator<< and operator>>, and register each type that a QVariant holds before serveIsolated()"_s);
}

Error Isolation::refusalOfSize(const QByteArray &payload, QStringView what)
{
    if (payload.size() <= MaxIsolatedMessageSize)
        return {};
    return Error(u"%1 would take %2 bytes, and the limit is %3 (MaxIsolatedMessageSize)"_s.arg(
        what, QString::number(payload.size()), QString::number(MaxIsolatedMessageSize)));
}

Error Isolation::whyUnreadable()
{
    return Error(Error::fromCurrentException(u"reading it"_s).chain().constLast());
}

qint64 Isolation::ticksOf(QDeadlineTimer deadline)
{
    constexpr auto Far = std::chrono::years(100);
    const auto left = deadline.remainingTimeAsDuration();
    return (left >= Far ? SteadyClock::time_point::max() : SteadyClock::now() + left)
        .time_since_epoch()
        .count();
}

QDeadlineTimer Isolation::deadlineAt(qint64 ticks)
{
    const SteadyClock::time_point instant{SteadyClock::duration(ticks)};
    if (instant == SteadyClock::time_point::max())
        return {QDeadlineTimer::Forever, Qt::PreciseTimer};
    return {instant, Qt::PreciseTimer};
}

// The declared types need no registration by name, unlike those of a QVariant in a stream.
QByteArray Isolation::encodedProperties(const QVariantMap &values, const QMetaObject &worker)
{
    PropertyBytes properties;
    for (auto each = values.begin(); each != values.end(); ++each) {
        const QMetaType type = typeOfProperty(worker, each.key());
        const bool isVariant = type == QMetaType::fromType<QVariant>();
        if (!each->metaType().hasRegisteredDataStreamOperators()
            || (!isVariant && each->metaType() != type)) {
            continue;
        }
        QDataStream stream(&properties[each.key()], QIODeviceBase::WriteOnly);
        type.save(stream, isVariant ? &*each : each->constData());
    }
    return Detail::encoded(properties);
}

QVariantMap Isolation::decodedProperties(const QByteArray &bytes, const QMetaObject &worker)
{
    const PropertyBytes properties = std::get<0>(Detail::decoded<PropertyBytes>(bytes));
    QVariantMap values;
    for (auto each = properties.begin(); each != properties.end(); ++each) {
        const QMetaType type = typeOfProperty(worker, each.key());
        const bool isVariant = type == QMetaType::fromType<QVariant>();
        QVariant value = isVariant ? QVariant() : QVariant(type);
        QDataStream stream(*each);
        if (type.isValid() && type.load(stream, isVariant ? &value : value.data())
            && stream.status() == QDataStream::Ok) {
            values.insert(each.key(), value);
        }
    }
    return values;
}

} // namespace Steward
