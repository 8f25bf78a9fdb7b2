// Children that die, hang and send nonsense at seeded random moments. STEWARD_SEED chooses the
// seed, and STEWARD_ISOLATED_FAULTS and STEWARD_ISOLATED_FUZZ the number of rounds.

#include "device.h"
#include "footprint.h"
#include "memory.h"

#include "isolated/wire/layout.h"
#include "isolated/wire/message.h"

#include <Steward/ServiceWatcher>

#include <QLoggingCategory>

#include <random>

using namespace Testing;
using Isolation::Message;
using Kind = Error::Kind;

namespace {

int setting(const char *name, int usual)
{
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : usual;
}

class Dice
{
public:
    explicit Dice(quint32 seed) : m_engine(seed) { }

    quint32 any() { return quint32(m_engine()); }
    quint32 below(quint32 limit) { return any() % limit; }

private:
    std::mt19937 m_engine;
};

void enter(Device &device, int number, const QByteArray &)
{
    device.folder().note(QString::number(number));
}

Task<> enterAndWait(Device &device, int number)
{
    enter(device, number, {});
    co_await device.context().delay(1ms);
}

void dieSoon(Device &, int microseconds)
{
    std::thread([=] {
        std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
        die();
    }).detach();
}

void hang(Device &)
{
    std::this_thread::sleep_for(Never);
}

#ifdef Q_OS_LINUX

Isolation::SharedMemory &ownChannel()
{
    QFile maps("/proc/self/maps");
    const QList<QByteArray> lines =
        maps.open(QIODevice::ReadOnly) ? maps.readAll().split('\n') : QList<QByteArray>();
    for (const QByteArray &line : lines) {
        if (line.contains("memfd:steward-isolated"))
            return *reinterpret_cast<Isolation::SharedMemory *>(
                line.split('-').first().toULongLong(nullptr, 16));
    }
    qFatal("There is no channel");
}

// Mostly what some kind of message might hold, so that the host's reader gets past its first check.
QByteArray plausiblePayload(Dice &dice)
{
    using Detail::encoded;
    const Error error(Error::Kind(dice.below(13)), "text",
                      dice.below(2) ? Error("cause") : Error());
    const QByteArray bytes = "bytes";
    const std::array payloads{
        QByteArray(),
        encoded(error),
        encoded(QString("text"), error),
        encoded(QString("text"), double(dice.any())),
        encoded(bytes),
        encoded(int(dice.any())),
        encoded(bytes, bytes, bytes, QString("text")),
        encoded(QString("device")),
        encoded(QMap<QString, QByteArray>{{"gain", "1234"}, {"none", bytes}})};
    QByteArray payload = payloads.at(dice.below(payloads.size()));
    if (dice.below(4) == 0 && !payload.isEmpty())
        payload[dice.below(quint32(payload.size()))] = char(dice.any());
    return dice.below(8) == 0 ? payload.left(dice.below(16)) : payload;
}

QByteArray plausibleMessage(Dice &dice)
{
    constexpr auto First = quint32(Message::Kind::Started);
    const auto number = [&] { return dice.below(8) == 0 ? dice.any() : dice.below(6); };
    const QByteArray payload = plausiblePayload(dice);
    const Message::Header header{
        Message::Kind(dice.below(16) == 0
                          ? number()
                          : First + dice.below(quint32(Message::Kind::Done) - First + 1)),
        number(), number(), dice.below(16) == 0 ? number() : quint32(payload.size()),
        qint64(quint64(number()) << dice.below(64))};
    return QByteArray(reinterpret_cast<const char *>(&header), sizeof header) + payload;
}

// The host reads all of it once the process has ended.
void talkNonsense(Device &, quint32 seed)
{
    Dice dice(seed);
    Isolation::SharedMemory &memory = ownChannel();
    quint32 written = memory.news.state.written;
    for (quint32 count = 1 + dice.below(6); count > 0; --count) {
        for (const char byte : plausibleMessage(dice))
            memory.news.bytes[written++ % memory.news.bytes.size()] = byte;
    }
    memory.news.state.written = dice.below(16) == 0 ? dice.any() : written;

    const auto scribble = [&](auto &part) {
        if (dice.below(4) == 0)
            std::ranges::generate(std::as_writable_bytes(std::span(&part, 1)),
                                  [&] { return std::byte(dice.any()); });
    };
    scribble(memory.gate);
    scribble(memory.activity);
    scribble(memory.crashNotes);
    scribble(memory.work.state);
    scribble(memory.control.state);
    die();
}

#endif

} // namespace

class tst_IsolatedChaos : public QObject
{
    Q_OBJECT

    const quint32 m_seed = quint32(setting("STEWARD_SEED", 1));

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void noCallRunsTwiceOrGoesUnanswered()
    {
        QLoggingCategory::setFilterRules("steward.*=false");
        const auto unmute = qScopeGuard([] { QLoggingCategory::setFilterRules({}); });
        const int rounds = setting("STEWARD_ISOLATED_FAULTS", 60);
        Dice dice(m_seed);
        Bench bench;
        Service service = bench.service();
        service.probeInterval = 10ms;
        service.stopTimeout = service.probeTimeout = 100ms;
        VERIFY_OK(bringUp(bench.controller, {service}));

        int handles = 0;
        qint64 heap = 0;
        for (int round = 0; round < rounds && !QTest::currentTestFailed(); ++round) {
            surviveOneFault(bench, dice);
            QCoreApplication::processEvents();
            if (round == rounds / 5)
                std::tie(handles, heap) = std::pair(handleCount(), heapInUse());
        }
        BLOCK_UNTIL(handleCount() <= handles + HandlesOfLocks);
        QVERIFY2(heapInUse() - heap < 200'000, qPrintable(QString::number(heapInUse() - heap)));
    }

    void nothingThatAChildSendsHarmsItsHost()
    {
#ifdef Q_OS_LINUX
        Warnings::allow("");
        const int rounds = setting("STEWARD_ISOLATED_FUZZ", 150);
        Dice dice(m_seed);
        for (int round = 0; round < rounds; ++round) {
            Bench bench;
            bench.handle.connect(&Device::sampled, &bench.controller, [](const QByteArray &){});
            const Mirror<int> gain =
                bench.handle.mirror(method<&Device::gain>(), &Device::gainChanged);
            ServiceWatcher watcher;
            watcher.setSource(&bench.controller);
            watcher.setName("device");
            VERIFY_OK(launch(bench.controller, {bench.service()}));

            const auto begun = bench.call<&Device::await>("never");
            const auto talking = bench.call<talkNonsense>(dice.any());
            const auto behind = bench.call<&Device::echo>(QByteArray("x"));
            WAIT_UNTIL(begun.isFinished() && talking.isFinished() && behind.isFinished());
            QVERIFY(!unfinishedOf(shutDown(bench.controller)).contains("abandoned"));
            QCOMPARE(bench.folder.steps().filter("began").size(), 1);
        }
#else
        QSKIP("The child finds its channel in /proc");
#endif
    }

private:
    static void surviveOneFault(Bench<> &bench, Dice &dice)
    {
        const qint64 restartsBefore = bench.info().totalRestarts;
        const qint64 process = bench.valueOf<&Device::process>();
        const quint32 fault = dice.below(10);
        const quint32 count = 1 + dice.below(100);
        const quint32 faultAt = dice.below(count);
        QList<std::optional<QFuture<Result<void>>>> calls;
        for (quint32 i = 0; i < count; ++i) {
            if (i == faultAt && fault == 0)
                bench.handle.post(method<hang>());
            else if (i == faultAt && fault < 6)
                bench.handle.post(method<dieSoon>(fault == 1 ? 0 : dice.below(1'000)));
            else if (i == faultAt)
                killProcess(process);

            const QByteArray load(dice.below(20) == 0 ? dice.below(600'000) : 0, 'x');
            auto &call = calls.emplaceBack();
            if (const quint32 sort = dice.below(4); sort == 0)
                bench.handle.post(method<enter>(i, load));
            else
                call = sort == 1 ? bench.call<enterAndWait>(i) : bench.call<enter>(i, load);
        }
        BLOCK_UNTIL(!isAlive(process));
        BLOCK_UNTIL(bench.valueOf<&Device::process>() > 0);

        QList<int> entered;
        for (const QString &step : bench.folder.steps()) {
            if (step.front().isDigit())
                entered.append(step.toInt());
        }
        QVERIFY(std::ranges::adjacent_find(entered, std::greater_equal()) == entered.end());
        for (int i = 0; i < calls.size(); ++i) {
            const Kind answer = calls[i] ? kindOf(*calls[i]) : Kind::Cancelled;
            QVERIFY(answer == Kind::Cancelled || (answer == Kind::NoError && entered.contains(i)));
        }
        // Only the one in hand can have begun and left no trace. A busy machine may add a hang.
        QVERIFY(calls.size() - entered.size() <= bench.info().totalRestarts - restartsBefore);
        QDir(bench.folder.path()).removeRecursively();
        QDir().mkpath(bench.folder.path());
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<tst_IsolatedChaos, Device>(argc, argv);
}

#include "tst_isolatedchaos.moc"
