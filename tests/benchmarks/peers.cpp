// Programs that time their own work: the other supervisors, which `run` builds into peers/ beside
// this program, the dashboard, a loop that throws, and a host with its child.

#include "measure.h"

#include <QCoreApplication>
#include <QProcess>

namespace {

QString peersDirectory()
{
    return QCoreApplication::applicationDirPath() + "/peers";
}

double ask(const QString &program, const QStringList &arguments)
{
    QProcess peer;
    peer.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    peer.start(program, arguments);
    peer.waitForFinished(-1);
    const double microseconds = peer.readAll().trimmed().toDouble();
    if (microseconds <= 0)
        qFatal("%s gave no time. Use tests/benchmarks/run.", qPrintable(program));
    return microseconds;
}

} // namespace

double underOtp(const QString &work, int count)
{
    return ask("erl", {"-noshell", "-pa", peersDirectory(), "-run", "otp_peer", "main", work,
                       QString::number(count)});
}

double childrenUnderSuture(int count)
{
    return ask(peersDirectory() + "/suture_peer", {QString::number(count)});
}

Comparison longestStallOfDashboard(const QString &load)
{
    const QString program = QCoreApplication::applicationDirPath() + "/dashboard_stall";
    return {warm([&] { return ask(program, {load}); })() / 1'000};
}

Comparison isolatedBesideRemoteObjects(const QString &work)
{
    const QString program = QCoreApplication::applicationDirPath() + "/isolation";
    return compare(
        5,
        [&] {
            return ask(program, {work, "ours"});
        },
        [&] {
            return ask(program, {work, "theirs"});
        });
}

Comparison throwWithStacksBesideWithout()
{
    const QString program = QCoreApplication::applicationDirPath() + "/throwing";
    return compare(
        5, [&] { return ask(program + "_with_stacks", {}); }, [&] { return ask(program, {}); });
}
