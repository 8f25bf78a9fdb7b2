#include "stewardctl/statustable.h"

#include <array>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

enum Column { NameColumn, StateColumn, HealthColumn, RestartsColumn, DetailsColumn, ColumnCount };
using Row = std::array<QString, ColumnCount>; // escaped

// One long name must not push every row's state off the screen.
constexpr qsizetype WidestColumn = 40;
constexpr qsizetype MostCausesNamed = 5;

// Why each service or check holds up readiness or liveness, by name.
using Causes = QMap<QString, QString>;

Causes causesOf(const QJsonArray &entries)
{
    Causes causes;
    for (const auto &element : entries) {
        const QJsonValue entry = element;
        causes.insert(entry[u"name"].toString(), entry[u"message"].toString());
    }
    return causes;
}

class StatusTable
{
public:
    explicit StatusTable(const QJsonObject &status)
        : m_status(status),
          m_notReady(causesOf(status[u"notReady"].toArray())),
          m_notLive(causesOf(status[u"notLive"].toArray()))
    {
        m_rows.append({u"NAME"_s, u"STATE"_s, u"HEALTH"_s, u"RESTARTS"_s, u"DETAILS"_s});
        addRows(status[u"services"].toArray(), 0);
        addRows(status[u"checks"].toArray(), 0);
    }

    void print(const Console &console) const
    {
        printVerdict(console);
        console.print(QString());
        std::array<qsizetype, ColumnCount> widths{};
        for (const Row &row : m_rows) {
            for (int column = 0; column < DetailsColumn; ++column)
                widths[column] = std::clamp(row[column].size(), widths[column], WidestColumn);
        }
        for (const Row &row : m_rows) {
            QString line;
            for (int column = 0; column < ColumnCount; ++column) {
                const QString &cell = row[column];
                line += column == HealthColumn ? console.painted(cell, cell) : cell;
                line += QString(std::max<qsizetype>(widths[column] - cell.size(), 0) + 2, u' ');
            }
            while (line.endsWith(u' '))
                line.chop(1);
            console.print(line);
        }
    }

private:
    void printVerdict(const Console &console) const
    {
        using namespace Control::Verdict;
        const QString state = m_status[u"state"].toString();
        if (m_status[u"ready"].toBool()) {
            console.print(m_hasTrouble ? console.painted(u"Ready, but degraded"_s, Degraded)
                                       : console.painted(u"Ready"_s, Ok));
        } else {
            const QString title =
                state == u"Running" ? u"Not ready"_s : u"Not ready (%1)"_s.arg(state);
            console.print(console.painted(title, Unhealthy) + namesIn(m_notReady));
        }
        if (!m_status[u"live"].toBool())
            console.print(console.painted(u"Not live"_s, Unhealthy) + namesIn(m_notLive));
    }

    static QString namesIn(const Causes &causes)
    {
        if (causes.isEmpty())
            return {};
        const QStringList all = causes.keys();
        const QString names = u": "_s + escaped(all.mid(0, MostCausesNamed).join(u", "));
        const qsizetype others = causes.size() - MostCausesNamed;
        return others > 0 ? names + u" and %1 more"_s.arg(others) : names;
    }

    void addRows(const QJsonArray &entries, qsizetype depth)
    {
        using namespace Control::Verdict;
        for (const auto &element : entries) {
            const QJsonValue entry = element;
            const bool isCheck = entry[u"state"].isUndefined();
            const QString health = entry[u"health"].toString();
            m_hasTrouble |= health == Degraded || health == Unhealthy;
            // In full, as the other commands take it.
            m_rows.append({QString(2 * depth, u' ') + escaped(entry[u"name"].toString()),
                           isCheck ? u"(check)"_s : escaped(entry[u"state"].toString()),
                           health == Inactive ? u"-"_s : escaped(health),
                           isCheck ? u"-"_s : QString::number(entry[u"totalRestarts"].toInteger()),
                           escaped(detailsOf(entry))});
            addRows(entry[u"children"].toArray(), depth + 1);
        }
    }

    QString detailsOf(const QJsonValue &entry) const
    {
        const QString name = entry[u"name"].toString();
        QStringList parts;
        const auto add = [&](const QString &caption, const QString &text) {
            const bool isKnown =
                parts.join(u' ').contains(text)
                || text.compare(entry[u"state"].toString(), Qt::CaseInsensitive) == 0;
            if (!text.isEmpty() && !isKnown)
                parts.append(caption + text);
        };
        add({}, entry[u"message"].toString());
        add(u"not ready: "_s, m_notReady.value(name));
        add(u"not live: "_s, m_notLive.value(name));
        add({}, entry[u"progressText"].toString());
        if (const QJsonValue progress = entry[u"progress"]; progress.isDouble())
            parts.append(u"%1%"_s.arg(qRound(100 * progress.toDouble())));
        if (const QJsonValue wait = entry[u"retryInMs"]; wait.toInteger(-1) >= 0)
            parts.append(u"retry in %1 s"_s.arg(wait.toDouble() / 1'000, 0, 'f', 1));
        add(u"last error: "_s, entry[u"lastError"].toString());
        return parts.join(u"; ");
    }

    const QJsonObject m_status;
    const Causes m_notReady;
    const Causes m_notLive;
    QList<Row> m_rows;
    bool m_hasTrouble = false;
};

} // namespace

void printStatus(const QJsonObject &status, const Console &console)
{
    StatusTable(status).print(console);
}

} // namespace Steward::Ctl
