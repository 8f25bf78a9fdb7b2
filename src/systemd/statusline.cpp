#include "systemd/statusline.h"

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

// The worst first, and each name once.
QStringList problemsOf(const Controller &controller)
{
    const QList<HealthEntry> entries = controller.status().entries + controller.liveness().entries
                                       + controller.readiness().entries;
    QSet<QString> named;
    QStringList problems;
    for (const Health health : {Health::Unhealthy, Health::Degraded}) {
        for (const HealthEntry &entry : entries) {
            if (entry.health != health || named.contains(entry.name))
                continue;
            named.insert(entry.name);
            const QString unexplained = health == Health::Degraded ? u"degraded"_s : u"unhealthy"_s;
            problems.append(printable(entry.name + u": "_s
                                          + (entry.message.isEmpty() ? unexplained : entry.message),
                                      LongestProblem));
        }
    }
    return problems;
}

// A check that gates no readiness is no problem before its first answer, but nor has it passed.
QStringList awaitedChecksOf(const Controller &controller)
{
    const QList<HealthEntry> checks = controller.checks();
    QStringList awaited;
    for (const HealthEntry &check : checks) {
        if (check.pending)
            awaited.append(printable(check.name + u": not checked yet"_s, LongestProblem));
    }
    return awaited;
}

} // namespace

QString statusLine(const Controller &controller)
{
    const QStringList problems = problemsOf(controller);
    const QString verdict = controller.state() == Controller::State::UnableToStart
                                ? u"Unable to start"_s
                            : !controller.isReady() ? u"Not ready"_s
                            : problems.isEmpty()    ? u"Ready"_s
                                                    : u"Degraded"_s;
    QStringList details = problems + awaitedChecksOf(controller);
    details.removeDuplicates();
    return printable((QStringList(verdict) + details).join(u"; "_s), LongestLine);
}

} // namespace Steward::Private
