#include "pages/guide_adopting.h"
#include "pages/guide_recipes.h"
#include "pages/guide_tutorial.h"

#include "services.h"
#include "testing.h"
#include "waiting.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTimer>

#include <atomic>
#include <optional>

using Steward::Controller;
using Steward::ServiceState;
using Steward::Test::ManualClock;
using Testing::shutDown;
using Testing::stateOf;
using Testing::unfinishedOf;
using Testing::Warnings;

namespace {

QByteArray contentsOf(const QString &name)
{
    QFile file(name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

bool plugInThermometer()
{
    QFile device("thermometer");
    return device.open(QIODevice::WriteOnly) && device.write("21.5") > 0;
}

// Only the first works.
Task<Error> countBackup(std::atomic<int> *backups)
{
    co_return ++*backups == 1 ? Error() : Error("disk full");
}

} // namespace

// Runs the code of docs/guide.
class TestDocsGuide : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init();
    void cleanup();

    void theTutorialsOwnTestPasses();
    void theGreenhouseShowsAndLogsItsReadings();
    void adoptedCodeRunsAndStops();
    void theTunerKeepsItsGainThroughARestart();
    void aPaymentOutlastsARestart();
    void theBackupRunsEachNight();
    void aDeviceComesAndGoes();
    void notesAreSavedAtQuit();
    void theModemAnswersAgainAfterACrash();
    // Last, because it quits the application.
    void theGreenhouseQuitsCleanly();

private:
    const QString m_temporaryPath = QDir::tempPath();
    std::optional<QTemporaryDir> m_directory;
    // Under Wine the path has no drive, and the directory is on another.
    const QString m_helper = QFileInfo(QStringLiteral(HELPER)).absoluteFilePath();
};

// The pages name their files and their socket, so each test gives those a directory of its own.
void TestDocsGuide::init()
{
    Warnings::watch();
    m_directory.emplace(m_temporaryPath + "/guide-XXXXXX");
    QVERIFY(m_directory->isValid());
    QVERIFY(QDir::setCurrent(m_directory->path()));
    qputenv("TMPDIR", QFile::encodeName(m_directory->path()));
}

void TestDocsGuide::cleanup()
{
    QDir::setCurrent(m_temporaryPath);
    m_directory.reset();
    Warnings::verify();
}

void TestDocsGuide::theTutorialsOwnTestPasses()
{
    Warnings::expectAbout("thermometer");
    aThermometerThatIsPluggedInLateIsFound();
}

void TestDocsGuide::theGreenhouseShowsAndLogsItsReadings()
{
    QVERIFY(plugInThermometer());
    const auto clock = std::make_shared<ManualClock>();
    Controller controller({.clock = clock});
    const Greenhouse greenhouse;
    VERIFY_OK(greenhouse.addTo(controller));
    VERIFY_OK(controller.start());
    clock->advance(3s);

    QObject label;
    showReading(greenhouse.thermometer, &label);
    WAIT_COMPARE(label.property("text").toString(), "21.5");
    QCOMPARE(unfinishedOf(shutDown(controller)), "");
    QCOMPARE(contentsOf("readings.log"), "21.5\n21.5\n21.5\n");
}

void TestDocsGuide::adoptedCodeRunsAndStops()
{
    std::atomic<int> loops = 0;
    const auto loop = [&] {
        ++loops;
        Testing::blockUntil([] { return QThread::currentThread()->isInterruptionRequested(); });
    };
    Radio radio;
    QThread reader;
    Controller controller;
    VERIFY_OK(adoptRadio(controller, &radio));
    VERIFY_OK(adoptReader(controller, &reader));
    VERIFY_OK(controller.addService(polling(loop)));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(controller.isReady() && reader.isRunning() && loops == 1);
    QVERIFY(radio.thread() != thread());

    QMetaObject::invokeMethod(&radio, [&] { radio.setGain(3); });
    QCOMPARE(unfinishedOf(shutDown(controller)), "");
    QCOMPARE(radio.thread(), thread());
    QCOMPARE(radio.gain(), 3);
    QVERIFY(reader.isFinished());
}

void TestDocsGuide::theTunerKeepsItsGainThroughARestart()
{
    Tuner tuner;
    Controller controller;
    VERIFY_OK(tuner.addTo(controller));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(tuner.gain() == 7);

    controller.stopService("radio");
    WAIT_UNTIL(stateOf(controller, "radio") == ServiceState::Off && !tuner.gain());
    VERIFY_OK(controller.startService("radio"));
    WAIT_UNTIL(tuner.gain() == 7);
}

void TestDocsGuide::aPaymentOutlastsARestart()
{
    const auto clock = std::make_shared<ManualClock>();
    Controller controller({.clock = clock});
    const Steward::Handle<Pinpad> pinpad;
    VERIFY_OK(controller.addService(pinpad.service("pinpad")));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(controller.isReady());

    QObject screen;
    pay(pinpad, 250, &screen);
    clock->advance(1s);
    VERIFY_OK(controller.restartService("pinpad"));
    clock->advance(6s);
    WAIT_COMPARE(screen.property("text").toString(), "Thank you");
}

void TestDocsGuide::theBackupRunsEachNight()
{
    std::atomic<int> backups = 0;
    const auto clock = std::make_shared<ManualClock>();
    Controller controller({.clock = clock});
    Steward::Service service = nightly([&] { return countBackup(&backups); });
    service.probeInterval = 24h;
    VERIFY_OK(controller.addService(service));
    VERIFY_OK(controller.start());

    // The test begins at any time of day, and a day may have 23 or 25 hours.
    for (int hour = 0; hour < 25 && backups == 0; ++hour)
        clock->advance(1h);
    QCOMPARE(backups.load(), 1);
    clock->advance(26h);
    QCOMPARE(backups.load(), 2);
    QVERIFY(Testing::refresh(controller));
    QCOMPARE(Testing::infoOf(controller, "backup").healthMessage, "disk full");
    QCOMPARE(Testing::infoOf(controller, "backup").health, Steward::Health::Degraded);
}

void TestDocsGuide::aDeviceComesAndGoes()
{
    Steward::Supervisor devices;
    Controller controller;
    VERIFY_OK(controller.addService(devices.asService("devices")));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(controller.isReady());

    deviceChanged(devices, "usb0", true);
    WAIT_COMPARE(stateOf(devices, "usb0"), ServiceState::Running);
    deviceChanged(devices, "usb0", false);
    deviceChanged(devices, "usb0", true);
    WAIT_COMPARE(stateOf(devices, "usb0"), ServiceState::Running);
    deviceChanged(devices, "usb0", false);
    WAIT_UNTIL(!devices.serviceInfo("usb0"));
}

void TestDocsGuide::notesAreSavedAtQuit()
{
    Controller controller;
    const Steward::Handle<Notes> notes;
    VERIFY_OK(controller.addService(notes.service("notes")));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(controller.isReady());

    notes.post(&Notes::add, QByteArray("water the beans"));
    QCOMPARE(unfinishedOf(shutDown(controller)), "");
    QCOMPARE(contentsOf("notes.txt"), "water the beans\n");
}

void TestDocsGuide::theModemAnswersAgainAfterACrash()
{
    Warnings::expectAbout("exited with code 3");
    Warnings::allowAbout("modem");
    Controller controller;
    const Steward::Handle<Modem> modem;
    VERIFY_OK(addModem(controller, modem, m_helper));
    VERIFY_OK(controller.start());

    const auto ask = [&](const QByteArray &command) {
        return modem.call([command](Modem &client) { return client.ask(command); },
                          Testing::Patience);
    };
    const auto first = ask("one");
    const auto second = ask("two");
    WAIT_UNTIL(first.isFinished() && second.isFinished());
    QCOMPARE(first.result().value.value_or(""), "did one");
    QCOMPARE(second.result().value.value_or(""), "did two");

    const auto fatal = ask("crash");
    WAIT_UNTIL(fatal.isFinished() && Testing::infoOf(controller, "modemd").totalRestarts > 0);
    QVERIFY(fatal.result().error);
    const auto later = ask("three");
    WAIT_UNTIL(later.isFinished());
    QCOMPARE(later.result().value.value_or(""), "did three");
}

void TestDocsGuide::theGreenhouseQuitsCleanly()
{
    QVERIFY(plugInThermometer());
    const QDeadlineTimer patience(Testing::Patience);
    QTimer poll;
    poll.callOnTimeout(this, [&] {
        if (!QFile::exists("readings.log") && !patience.hasExpired())
            return;
        poll.stop();
        QCoreApplication::quit();
    });
    poll.start(10ms);
    QCOMPARE(runGreenhouse(), 0);
    QVERIFY(QFile::exists("readings.log"));
}

QTEST_GUILESS_MAIN(TestDocsGuide)

#include "tst_docs_guide.moc"
