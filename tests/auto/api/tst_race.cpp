#include "futures.h"
#include "pause.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>
#include <Steward/Supervisor>

#include <QRandomGenerator>

#include <random>

using namespace Testing;
using Kind = Error::Kind;

namespace {

constexpr int Names = 6;
constexpr int Racers = 4;
constexpr int StepsPerRacer = 400;

/// How many Workers of one name exist, and whether there were ever two.
struct Occupancy
{
    std::atomic<int> live = 0;
    std::atomic<bool> overlapped = false;
};

class Occupant : public Worker
{
public:
    explicit Occupant(std::shared_ptr<Occupancy> occupancy) : m_occupancy(std::move(occupancy))
    {
        if (++m_occupancy->live > 1)
            m_occupancy->overlapped = true;
    }
    ~Occupant() override { --m_occupancy->live; }

    Error start(Context) override { return {}; }
    void fail() { context().fail(Error("planned failure")); }

private:
    std::shared_ptr<Occupancy> m_occupancy;
};

struct Place
{
    Handle<Occupant> handle;
    std::shared_ptr<Occupancy> occupancy = std::make_shared<Occupancy>();
};

struct Call
{
    QFuture<Result<int>> future;
    Counter runs;
};

/// What one racer asked for.
struct Requests
{
    std::vector<Call> calls;
    std::vector<QFuture<Error>> detaches;
    std::vector<QFuture<Outcome>> stops;
};

struct Arena
{
    Service child(int index, bool sharesThread)
    {
        const Place &place = places[index];
        Service service =
            place.handle.service(QString::number(index), [occupancy = place.occupancy] {
                return std::make_unique<Occupant>(occupancy);
            });
        service.restartPolicy = retry(RestartPolicy::Unlimited);
        service.stopTimeout = Patience;
        service.thread = sharesThread ? &sharedThread : nullptr;
        return service;
    }

    Call call(int index, bool fails, Duration timeout) const
    {
        const Counter runs;
        const auto function = [=](Occupant &occupant) {
            if (fails)
                occupant.fail();
            return runs.next();
        };
        return {places[index].handle.call(function, timeout), runs};
    }

    Requests race(quint32 seed)
    {
        std::mt19937 random(seed);
        const auto below = [&](int limit) { return int(random() % limit); };
        const int stopAt = StepsPerRacer - 1 - below(StepsPerRacer / 4);
        Requests requests;
        for (int step = 0; step < StepsPerRacer; ++step) {
            const int index = below(Names);
            const int action = below(20);
            // Refusals are part of the race: the name may be taken, or gone, or it is too late.
            if (step == stopAt) {
                requests.stops.push_back(supervisor.stop(Patience));
            } else if (action < 3) {
                (void)supervisor.attach(child(index, below(2) == 0));
            } else if (action == 3) {
                requests.detaches.push_back(supervisor.detach(QString::number(index)));
            } else if (action == 4) {
                (void)supervisor.restartService(QString::number(index));
            } else if (action < 9) {
                // Lets children come up, so that calls meet every state.
                pauseFor(std::chrono::microseconds(below(2'000)));
            } else {
                requests.calls.push_back(call(index, action == 9, below(4) == 0 ? 1ms : Never));
            }
        }
        return requests;
    }

    std::array<Place, Names> places;
    RunningThread sharedThread;
    Supervisor supervisor;
};

} // namespace

/// Each row is named after its seed. Set STEWARD_RACE_SEED to make the same choices again.
class tst_Race : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void attachDetachRestartCallAndStop_data()
    {
        QTest::addColumn<quint32>("seed");
        bool isGiven = false;
        const quint32 given = qgetenv("STEWARD_RACE_SEED").toUInt(&isGiven);
        const quint32 first = isGiven ? given : QRandomGenerator::global()->generate();
        for (quint32 row = 0; row < (isGiven ? 1 : 20); ++row)
            QTest::addRow("STEWARD_RACE_SEED=%u", first + row) << first + row;
    }

    void attachDetachRestartCallAndStop()
    {
        QFETCH(quint32, seed);
        Warnings::allowAbout("Refused");
        Warnings::allowAbout("planned failure");
        Warnings::allowAbout("never ran");
        Arena arena;
        VERIFY_OK(arena.supervisor.start());
        for (int index = 0; index < Names; ++index) {
            VERIFY_OK(arena.supervisor.attach(arena.child(index, index % 2 == 0)));
            BLOCK_UNTIL(resultOf(arena.call(index, false, Never).future).value);
        }

        std::array<Requests, Racers> requests;
        {
            std::array<std::jthread, Racers> racers;
            for (int i = 0; i < Racers; ++i)
                racers[i] = std::jthread([&, i] { requests[i] = arena.race(seed * Racers + i); });
        }

        for (const Requests &made : requests) {
            for (const QFuture<Outcome> &stop : made.stops) {
                const Outcome outcome = resultOf(stop);
                VERIFY_OK(outcome.error);
                for (const UnfinishedService &entry : outcome.unfinished)
                    QVERIFY(entry.error == Error("planned failure")
                            || entry.error.message().endsWith("never ran"));
            }
            for (const QFuture<Error> &detach : made.detaches) {
                BLOCK_UNTIL(detach.isFinished());
                QCOMPARE(detach.resultCount(), 1);
            }
            for (const Call &call : made.calls) {
                const Kind kind = kindOf(call.future);
                QVERIFY2(kind == Kind::NoError || kind == Kind::Unavailable || kind == Kind::Timeout
                             || kind == Kind::Cancelled,
                         qPrintable(resultOf(call.future).error.message()));
                QCOMPARE(call.runs.value(), kind == Kind::Unavailable ? 0 : 1);
            }
        }
        for (const Place &place : arena.places) {
            QVERIFY(!place.occupancy->overlapped);
            QCOMPARE(place.occupancy->live.load(), 0);
        }
    }
};

QTEST_GUILESS_MAIN(tst_Race)
#include "tst_race.moc"
