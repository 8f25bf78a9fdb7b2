#include <Steward/servicegroup.h>
#include <Steward/test/transitionrecorder.h>

#include <QHash>
#include <QMetaEnum>

using namespace Qt::StringLiterals;

namespace Steward::Test {

namespace {

// Qt Test cuts a message at about a thousand characters.
constexpr qsizetype StepsAround = 4;
constexpr qsizetype LongestError = 50;
constexpr int ColumnWidth = 11;

QString nameAt(const QList<ServiceState> &states, qsizetype step)
{
    if (step >= states.size())
        return u"-"_s;
    return QString::fromLatin1(QMetaEnum::fromType<ServiceState>().valueToKey(int(states[step])));
}

qsizetype commonSteps(const QList<ServiceState> &one, const QList<ServiceState> &other)
{
    return std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first - one.begin();
}

} // namespace

class TransitionRecorderPrivate
{
public:
    struct Record
    {
        ServiceInfo latest;
        QList<ServiceState> states{};
        QList<Error> errors{}; // what led to each state
        QList<ServiceEvent> failures{};
        quint64 revisionHeard = 0;
    };

    explicit TransitionRecorderPrivate(const ServiceGroup &source)
    {
        QObject::connect(&source, &ServiceGroup::serviceAdded, &receiver,
                         [this](const ServiceInfo &info) { records[info.name].latest = info; });
        QObject::connect(&source, &ServiceGroup::serviceChanged, &receiver,
                         [this](const ServiceInfo &info) { note(info); });
        QObject::connect(
            &source, &ServiceGroup::serviceFailed, &receiver,
            [this](const ServiceEvent &event) { records[event.service].failures.append(event); });
        const QList<ServiceInfo> infos = source.services();
        for (const ServiceInfo &info : infos)
            records[info.name].latest = info;
    }

    QHash<QString, Record> records;

private:
    void note(const ServiceInfo &info)
    {
        Record &record = records[info.name];
        // Around a nested event loop, a change can come twice or behind a newer one.
        if (info.revision <= record.revisionHeard)
            return;
        record.revisionHeard = info.revision;
        const ServiceInfo before = std::exchange(record.latest, info);
        // A signal that was queued before the recorder was made is no newer than its snapshot.
        const bool stays = info.state == before.state && info.revision > before.revision;
        if (stays || info.state == ServiceState::Pending)
            return;
        const bool failed =
            info.state == ServiceState::Backoff || info.state == ServiceState::Failed;
        record.states.append(info.state);
        record.errors.append(failed ? info.error : Error());
    }

    QObject receiver;
};

TransitionRecorder::TransitionRecorder(const ServiceGroup &group)
    : d(std::make_unique<TransitionRecorderPrivate>(group))
{
}

TransitionRecorder::~TransitionRecorder() = default;

QList<ServiceState> TransitionRecorder::states(const QString &service) const
{
    return d->records.value(service).states;
}

QList<ServiceEvent> TransitionRecorder::failures(const QString &service) const
{
    return d->records.value(service).failures;
}

QString TransitionRecorder::difference(const QString &service,
                                       const QList<ServiceState> &expected) const
{
    const auto record = d->records.constFind(service);
    if (record == d->records.cend())
        return u"no service has the name '%1'"_s.arg(service);
    const QList<ServiceState> &actual = record->states;
    if (actual == expected)
        return {};

    const qsizetype first = commonSteps(actual, expected);
    QString text = u"'%1' differs at step %2: expected %3 states, recorded %4\n"_s.arg(
        service, QString::number(first + 1), QString::number(expected.size()),
        QString::number(actual.size()));
    text += u"       expected   recorded\n"_s;
    const qsizetype end =
        std::min(first + StepsAround + 1, std::max(actual.size(), expected.size()));
    for (qsizetype step = std::max<qsizetype>(first - StepsAround, 0); step < end; ++step) {
        text += (step == first ? u'>' : u' ') + QString::number(step + 1).rightJustified(4)
                + u"  "_s + nameAt(expected, step).leftJustified(ColumnWidth)
                + nameAt(actual, step);
        if (const Error error = record->errors.value(step))
            text += u" (%1)"_s.arg(error.message().simplified().left(LongestError));
        text += u'\n';
    }
    return text;
}

QString TransitionRecorder::awaitStates(const QString &service, const QList<ServiceState> &expected,
                                        Duration timeout) const
{
    const auto isDecided = [&] {
        const QList<ServiceState> actual = states(service);
        return actual.size() >= expected.size() || commonSteps(actual, expected) < actual.size();
    };
    const Duration longest(std::numeric_limits<int>::max());
    std::ignore = QTest::qWaitFor(isDecided, int(std::clamp(timeout, Duration(), longest).count()));
    return difference(service, expected);
}

void TransitionRecorder::clear()
{
    for (TransitionRecorderPrivate::Record &record : d->records)
        record = {record.latest};
}

} // namespace Steward::Test
