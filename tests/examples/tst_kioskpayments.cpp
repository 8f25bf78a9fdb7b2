// Whatever happens around a payment, it is both charged and recorded, or neither.

#include "futures.h"
#include "kioskfixture.h"

using namespace Testing;

namespace {

using Amounts = QList<qint64>;

struct PayingKiosk : Kiosk
{
    explicit PayingKiosk(const QTemporaryDir &directory) : Kiosk(directory)
    {
        start();
        VERIFY_OK(database.open(databaseFile));
    }

    ~PayingKiosk() { disk.open(); }
    Q_DISABLE_COPY_MOVE(PayingKiosk)

    QFuture<Result<void>> pay(qint64 cents) const
    {
        return payments.tryCall([cents](Payments &till) { return till.take(cents); }, 90s);
    }

    void verifyPaid(const Amounts &amounts)
    {
        Amounts recorded;
        for (QSqlQuery rows = database.execute("SELECT cents FROM payments ORDER BY id");
             rows.next();) {
            recorded.append(rows.value(0).toLongLong());
        }
        QCOMPARE(recorded, amounts);
        QCOMPARE(reader.charges(), amounts);
        QCOMPARE(reader.reserved(), 0);
        QVERIFY(!reader.wantsCard());
    }

    void disturb(const QString &how, const QString &service)
    {
        if (how == "restart")
            VERIFY_OK(controller.restartService(service));
        else if (how == "switch off")
            controller.stopService(service);
        else if (how == "unplug")
            reader.setPlugged(false);
        else
            controller.stop();
    }

    Database database;
    const Gate disk;
};

} // namespace

class TestKioskPayments : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::allowAbout("printer"); // Its driver may answer late on a busy machine.
    }

    void cleanup() { Warnings::verify(); }

    void aBegunPaymentFinishes_data()
    {
        QTest::addColumn<QString>("how");
        QTest::addColumn<QString>("service");
        QTest::addColumn<bool>("isReserved");
        QTest::addColumn<ServiceState>("after");
        for (const bool isReserved : {false, true}) {
            const auto row = [&](const char *how, const char *service, ServiceState after) {
                QTest::addRow("%s %s %s the card", how, service, isReserved ? "after" : "before")
                    << how << service << isReserved << after;
            };
            row("restart", "payments", ServiceState::Running);
            row("restart", "journal", ServiceState::Running);
            row("switch off", "payments", ServiceState::Off);
            row("switch off", "journal", ServiceState::Waiting);
            row("quit", "kiosk", ServiceState::Stopped);
            if (isReserved)
                row("unplug", "reader", ServiceState::Backoff);
        }
    }

    void aBegunPaymentFinishes()
    {
        QFETCH(QString, how);
        QFETCH(QString, service);
        QFETCH(bool, isReserved);
        QFETCH(ServiceState, after);
        if (how == "unplug")
            Warnings::expectAbout("payments");
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);
        const auto payment = kiosk.pay(500);
        WAIT_UNTIL(kiosk.reader.wantsCard());
        if (isReserved) {
            kiosk.journal.post([disk = kiosk.disk](Journal &) { disk.pass(); });
            WAIT_UNTIL(kiosk.disk.isReached());
            kiosk.reader.presentCard();
        }

        kiosk.disturb(how, service);
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Stopping);
        QVERIFY(!payment.isFinished());
        kiosk.reader.presentCard();
        kiosk.disk.open();

        VERIFY_OK(resultOf(payment).error);
        WAIT_COMPARE(kiosk.state("payments"), after);
        kiosk.verifyPaid({500});
        VERIFY_OK(infoOf(kiosk.controller, "payments").stopError);
        QCOMPARE(unfinishedOf(shutDown(kiosk.controller)), "");
    }

    void aRestartWaitsForASlowShopperAndRefusesTheNext()
    {
        Warnings::allowAbout("never ran");
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);
        const auto payment = kiosk.pay(500);
        WAIT_UNTIL(kiosk.reader.wantsCard());

        VERIFY_OK(kiosk.controller.restartService("journal"));
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Stopping);
        QCOMPARE(kindOf(kiosk.pay(700)), Error::Kind::Unavailable);
        linger(6s); // longer than a stop may take
        kiosk.reader.presentCard();

        VERIFY_OK(resultOf(payment).error);
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Running);
        kiosk.verifyPaid({500});
    }

    void paymentsTakeTurnsAtTheReader()
    {
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);

        for (const auto &payment : {kiosk.pay(1), kiosk.pay(2), kiosk.pay(3)}) {
            WAIT_UNTIL(kiosk.reader.wantsCard());
            kiosk.reader.presentCard();
            VERIFY_OK(resultOf(payment).error);
        }

        kiosk.verifyPaid({1, 2, 3});
    }

    void unpluggingBeforeTheCardChargesNothing()
    {
        Warnings::expectAbout("payments");
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);
        const auto payment = kiosk.pay(500);
        WAIT_UNTIL(kiosk.reader.wantsCard());

        kiosk.reader.setPlugged(false);
        QCOMPARE(resultOf(payment).error.message(), "the card reader is unplugged");
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Backoff);
        QCOMPARE(kindOf(kiosk.pay(700)), Error::Kind::Unavailable);
        kiosk.verifyPaid({});

        kiosk.reader.setPlugged(true);
        WAIT_COMPARE(kiosk.state("payments"), ServiceState::Running);
        const auto retry = kiosk.pay(900);
        WAIT_UNTIL(kiosk.reader.wantsCard());
        kiosk.reader.presentCard();
        VERIFY_OK(resultOf(retry).error);
        kiosk.verifyPaid({900});
    }

    void aPaymentThatCannotBeRecordedIsNotCharged()
    {
        Warnings::expectAbout("journal");
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);
        kiosk.database.execute("CREATE TRIGGER refuse BEFORE INSERT ON payments "
                               "BEGIN SELECT RAISE(FAIL, 'refused'); END");
        const auto payment = kiosk.pay(500);
        WAIT_UNTIL(kiosk.reader.wantsCard());

        kiosk.reader.presentCard();

        QCOMPARE(kindOf(payment), Error::Kind::Exception);
        kiosk.verifyPaid({});
    }

    void aCancelledPaymentFreesTheReader()
    {
        const QTemporaryDir directory;
        PayingKiosk kiosk(directory);
        auto payment = kiosk.pay(500);
        WAIT_UNTIL(kiosk.reader.wantsCard());

        payment.cancel();

        WAIT_UNTIL(!kiosk.reader.wantsCard());
        kiosk.verifyPaid({});
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<TestKioskPayments, Printer>(argc, argv);
}

#include "tst_kioskpayments.moc"
