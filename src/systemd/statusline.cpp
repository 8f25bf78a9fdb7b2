#include "systemd/statusline.h"

#include "health/rootcauses.h"

#include <QSet>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// systemd ignores a message of more than 4,096 bytes, and a character takes up to four.
constexpr qsizetype LongestLine = 800;
constexpr qsizetype LongestProblem = 200;

QString printable(const QString &text, qsizetype longest)
{
    std::u32string characters = text.left(2 * longest + 1).toStdU32String();
    std::ranges::replace_if(
        characters, [](char32_t c) { return !QChar::isPrint(c) || QChar::isSpace(c); }, U' ');
    if (std::ssize(characters) > longest) {
        characters.resize(longest);
        characters.back() = U'…';
    }
    return QString::fromStdU32String(characters);
}

// What the line says of one service or check.
struct Remark
{
    QString name;
    QString text;
};

// The worst first, and each name once.
QList<Remark> problemsOf(const News::Reports &reports, const QList<ServiceInfo> &services)
{
    const QList<HealthEntry> entries =
        reports.status.entries + reports.liveness.entries + reports.readiness.entries;
    const RootCauses causes(services);
    QSet<QString> named;
    QSet<QString> rootCauses;
    QList<Remark> problems;
    for (const Health health : {Health::Unhealthy, Health::Degraded}) {
        for (const HealthEntry &entry : entries) {
            if (entry.health != health || named.contains(entry.name))
                continue;
            named.insert(entry.name);
            const QString unexplained = health == Health::Degraded ? u"degraded"_s : u"unhealthy"_s;
            if (causes.isDependant(entry.name))
                rootCauses.insert(causes.causeOf(entry.name));
            else
                problems.append(
                    {entry.name, entry.message.isEmpty() ? unexplained : entry.message});
        }
    }
    // An Optional service that is switched off is Ok itself, even if it holds up one that is not.
    for (const ServiceInfo &info : services) {
        if (rootCauses.contains(info.name) && !named.contains(info.name))
            problems.append({info.name, info.healthMessage});
    }
    return problems;
}

// As in "migrating, 40%". Empty if the service has reported nothing.
QString progressOf(const ServiceInfo &info)
{
    QStringList parts;
    if (!info.progressText.isEmpty())
        parts.append(printable(info.progressText, LongestProblem / 2));
    if (info.progress >= 0)
        parts.append(QString::number(qRound(info.progress * 100)) + u'%');
    return parts.join(u", "_s);
}

void addProgress(QList<Remark> &remarks, const QList<ServiceInfo> &services)
{
    for (const ServiceInfo &info : services) {
        const QString progress = progressOf(info);
        if (progress.isEmpty())
            continue;
        const auto remark = std::ranges::find(remarks, info.name, &Remark::name);
        if (remark == remarks.end())
            remarks.append({info.name, progress});
        else
            remark->text += u" ("_s + progress + u')';
    }
}

// A check that gates no readiness is no problem before its first answer, but nor has it passed.
QStringList awaitedChecksOf(const HealthReport &status)
{
    QStringList awaited;
    for (const HealthEntry &check : status.entries) {
        if (check.pending)
            awaited.append(printable(check.name + u": not checked yet"_s, LongestProblem));
    }
    return awaited;
}

} // namespace

QString statusLine(ServiceGroup::State state, const News::Reports &reports,
                   const QList<ServiceInfo> &services, Progress progress)
{
    QList<Remark> remarks = problemsOf(reports, services);
    const QString verdict = state == ServiceGroup::State::UnableToStart ? u"Unable to start"_s
                            : !reports.readiness.healthy                ? u"Not ready"_s
                            : remarks.isEmpty()                         ? u"Ready"_s
                                                                        : u"Degraded"_s;
    if (progress == Progress::Shown)
        addProgress(remarks, services);
    QStringList details;
    for (const Remark &remark : std::as_const(remarks))
        details.append(printable(remark.name + u": "_s + remark.text, LongestProblem));
    details += awaitedChecksOf(reports.status);
    details.removeDuplicates();
    return printable((QStringList(verdict) + details).join(u"; "_s), LongestLine);
}

} // namespace Steward::Private
