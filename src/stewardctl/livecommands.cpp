// The commands that ask a running application.

#include "stewardctl/commands.h"
#include "stewardctl/connection.h"
#include "stewardctl/statustable.h"

#include <QJsonDocument>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

// A state that passes more quickly is not worth a line.
constexpr Duration NoticeableWait{1'000};

} // namespace

ExitCode showStatus(const Arguments &arguments, const Console &console)
{
    Connection connection(arguments);
    const QJsonObject status =
        connection.next(u"status").value_or(QJsonObject()).value(u"status").toObject();
    if (arguments.json) {
        const QByteArrayList lines = QJsonDocument(status).toJson().trimmed().split('\n');
        for (const QByteArray &line : lines)
            console.print(escaped(QString::fromUtf8(line)));
    } else {
        printStatus(status, console);
    }
    return status[u"ready"].toBool() ? ExitCode::Success : ExitCode::No;
}

ExitCode giveOrder(const Arguments &arguments, const Console &console)
{
    Connection connection(arguments);
    QString standing;
    QString mentioned;
    while (const std::optional<QJsonObject> message = connection.next(u"standing")) {
        standing = u"%1 is %2"_s.arg(arguments.operand, message->value(u"message").toString());
        connection.explainTimeout(standing);
        if (!connection.hasNewsWithin(NoticeableWait)
            && std::exchange(mentioned, standing) != standing)
            complain(u"waiting; "_s + standing);
    }
    console.print(escaped(standing));
    return ExitCode::Success;
}

ExitCode watch(const Arguments &arguments, const Console &console)
{
    Connection connection(arguments);
    while (const std::optional<QJsonObject> message = connection.next(u"event")) {
        connection.waitForEver();
        console.print(Control::Event::fromJson(*message));
    }
    return ExitCode::Success;
}

ExitCode showStacks(const Arguments &arguments, const Console &console)
{
    Connection connection(arguments);
    bool isTraced = false;
    while (const std::optional<QJsonObject> thread = connection.next(u"thread")) {
        const QString name = thread->value(u"name").toString();
        const QString activity = thread->value(u"activity").toString();
        if (isTraced)
            console.print(QString());
        console.print(console.bold(name.isEmpty() ? u"(main thread)"_s : name) + u": "_s
                      + (activity.isEmpty() ? u"in no callback"_s : escaped(activity)));
        if (thread->contains(u"stack")) {
            isTraced = true;
            const QStringList frames = thread->value(u"stack").toVariant().toStringList();
            console.printIndented(frames.isEmpty() ? QStringList(u"(no stack could be read)"_s)
                                                   : frames);
        }
    }
    if (!isTraced)
        complain(u"for stacks, the application has to call Steward::traceHangs()"_s);
    return ExitCode::Success;
}

} // namespace Steward::Ctl
