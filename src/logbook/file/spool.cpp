#include "logbook/file/spool.h"

#include "logbook/file/logbookdatabase.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// A line is a JSON array of these.
enum Field { Token, IdOffset, IsRunning, Entry };

constexpr qint64 MostBytesRead = 256 << 20;

QByteArray lineOf(const Spool::Run &run, const Row &row)
{
    const QJsonArray fields{run.token, run.idOffset ? QJsonValue(*run.idOffset) : QJsonValue(),
                            run.isRunning, QJsonArray::fromVariantList(row)};
    return QJsonDocument(fields).toJson(QJsonDocument::Compact) + '\n';
}

QByteArray linesOf(const Spool::Run &run)
{
    QByteArray lines;
    for (const auto &[id, row] : run.rows)
        lines += lineOf(run, row);
    return lines;
}

// Runs that began with Started and ended alike can be counted as one.
std::optional<std::pair<QString, QString>> endingOf(const Spool::Run &run)
{
    if (run.rows.begin()->second[Format::KindName].toString() != u"Started")
        return {};
    const Row &last = run.rows.rbegin()->second;
    return run.isRunning
               ? std::pair(QString(), QString())
               : std::pair(last[Format::KindName].toString(), last[Format::HealthName].toString());
}

void foldInto(Row &fold, const Row &row)
{
    fold[Format::Count] = fold[Format::Count].toLongLong() + row[Format::Count].toLongLong();
    fold[Format::Until] =
        std::max(fold[Format::Until].toLongLong(), row[Format::Until].toLongLong());
}

// For an application that keeps ending before its database has been written. Counts the latest run
// in the last one that ended as it did, if there is one.
bool foldLatestRun(Spool::Runs &runs)
{
    const Spool::Run &latest = runs.back();
    const auto alike = std::find_if(runs.rbegin() + 1, runs.rend(), [&](const Spool::Run &run) {
        return endingOf(run) && endingOf(run) == endingOf(latest);
    });
    if (alike == runs.rend())
        return false;
    foldInto(alike->rows.begin()->second, latest.rows.begin()->second);
    if (!latest.isRunning)
        foldInto(alike->rows.rbegin()->second, latest.rows.rbegin()->second);
    runs.pop_back();
    return true;
}

} // namespace

// A crash may have torn a line, or left old ones behind those that replaced them.
Spool::Runs Spool::read(const LogbookFile &file)
{
    Runs runs;
    if (file.name().isEmpty())
        return runs;
    std::map<qint64, std::size_t> places; // by token
    const QByteArrayList lines = firstBytesOf(file.spool(), MostBytesRead).split('\n');
    for (const QByteArray &line : lines) {
        const QJsonArray fields = QJsonDocument::fromJson(line).array();
        const Row row = fields.at(Entry).toArray().toVariantList();
        if (!Format::isEntry(row))
            continue;
        const qint64 token = fields.at(Token).toInteger();
        const auto [place, isNew] = places.try_emplace(token, runs.size());
        Run &run = isNew ? runs.emplace_back(Run{token}) : runs[place->second];
        if (fields.at(IdOffset).isDouble())
            run.idOffset = fields.at(IdOffset).toInteger();
        run.isRunning &= fields.at(IsRunning).toBool();
        Row &known = run.rows[row[Format::Id].toLongLong()];
        if (known.isEmpty() || Format::supersedes(row, known))
            known = row;
    }
    return runs;
}

Error Spool::open()
{
    if (Error refusal = m_file.createIfMissing())
        return refusal;
    if (Error refusal = LogbookDatabase::refusalOf(m_file))
        return refusal;
    const std::error_code failure = m_lock.open(m_file.spool());
    if (failure == std::errc::device_or_resource_busy)
        return {Error::Kind::Unavailable, u"another logbook is recording in it"_s};
    if (failure)
        return Error(u"its lock file cannot be written"_s, errorOf(failure));
    inherit();
    return {};
}

void Spool::inherit()
{
    m_inherited = read(m_file);
    m_size = 0;
    std::erase_if(m_inherited, [this](const Run &run) { return run.token == m_file.token(); });
    do {
        m_inheritedLines.clear();
        for (const Run &run : m_inherited)
            m_inheritedLines += linesOf(run);
    } while (m_inherited.size() > 2 && m_inheritedLines.size() > mostBytes() / 2
             && foldLatestRun(m_inherited));
}

void Spool::close()
{
    if (m_size == 0 && m_inherited.empty())
        m_lock.closeAndRemove();
    m_lock.close();
}

void Spool::closeWithoutOwnEntries()
{
    replaceOwnEntries({}, false);
    close();
}

void Spool::noteWritten(qint64 idOffset)
{
    m_idOffset = idOffset;
    m_inherited.clear();
    m_inheritedLines.clear();
}

QByteArray Spool::lineOf(const Draft &draft, bool isRunning) const
{
    return Private::lineOf({m_file.token(), m_idOffset, isRunning}, Format::rowOf(draft));
}

QByteArray Spool::linesThatFit(Drafts drafts, qint64 offset)
{
    const qint64 room = mostBytes() - offset;
    const qint64 roomForRoutine = room - mostBytes() / 4;
    QByteArray lines;
    for (const std::shared_ptr<Draft> &draft : drafts) {
        // A later version of what the database has is no loss worth a gap.
        if (draft->writtenCount > 0 && lines.size() + draft->bytes() > roomForRoutine / 2)
            continue;
        const bool isRoutine = draft->isRoutine();
        if (m_hasGap && (isRoutine || lines.size() + draft->bytes() > room))
            continue;
        const QByteArray line = lineOf(*draft, true);
        // A start goes in whatever was inherited.
        if (lines.size() + line.size() <= (isRoutine ? roomForRoutine : room)
            || draft->entry.kind == LogbookEntry::Kind::Started) {
            lines += line;
            m_latestId = std::max(m_latestId, draft->entry.id);
        } else if (draft->entry.id > m_latestId && !std::exchange(m_hasGap, true)) {
            Draft gap = Draft::of(LogbookEntry::Kind::Interrupted, draft->entry.time, {},
                                  u"more happened than the disk could take in time"_s);
            gap.entry.id = draft->entry.id;
            lines += lineOf(gap, true);
        }
    }
    return lines;
}

void Spool::append(Drafts drafts)
{
    if (m_isTorn)
        return;
    const QByteArray lines = linesThatFit(drafts, m_size);
    m_isTorn = !lines.isEmpty() && !m_lock.write(m_size, lines);
    if (!m_isTorn)
        m_size += lines.size();
}

void Spool::replaceOwnEntries(Drafts drafts, bool hasEnded)
{
    const bool holdsEnd = hasEnded && !drafts.empty();
    m_hasGap = false;
    m_latestId = 0;
    QByteArray lines = m_inheritedLines;
    lines += linesThatFit(drafts.first(drafts.size() - int(holdsEnd)), lines.size());
    if (holdsEnd)
        lines += lineOf(*drafts.back(), false);

    // The file is never emptied first, as the process may end at any moment.
    m_isTorn = !m_lock.write(0, lines) || !m_lock.resize(lines.size());
    if (!m_isTorn)
        m_size = lines.size();
}

} // namespace Steward::Private
