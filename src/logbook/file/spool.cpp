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

bool isLaunchThatDied(const Spool::Run &run)
{
    return run.isRunning && run.rows.begin()->second[Format::KindName].toString() == u"Started";
}

// For an application that keeps ending before its database has been written. The latest launch is
// counted in the one before it if both died, and otherwise takes its place.
void dropOneRun(Spool::Runs &runs)
{
    Spool::Run &earlier = runs[runs.size() - 2];
    if (isLaunchThatDied(earlier) && isLaunchThatDied(runs.back())) {
        Row &fold = earlier.rows.begin()->second;
        const Row &start = runs.back().rows.begin()->second;
        fold[Format::Count] = fold[Format::Count].toLongLong() + start[Format::Count].toLongLong();
        fold[Format::Until] =
            std::max(fold[Format::Until].toLongLong(), start[Format::Until].toLongLong());
    } else {
        earlier = std::move(runs.back());
    }
    runs.pop_back();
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
    std::erase_if(m_inherited, [this](const Run &run) { return run.token == m_file.token(); });
    for (;; dropOneRun(m_inherited)) {
        m_inheritedLines.clear();
        for (const Run &run : m_inherited)
            m_inheritedLines += linesOf(run);
        if (m_inheritedLines.size() <= mostBytes() / 2 || m_inherited.size() <= 2)
            return;
    }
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

void Spool::noteWritten(std::optional<qint64> idOffset)
{
    m_idOffset = idOffset;
    m_inherited.clear();
    m_inheritedLines.clear();
}

QByteArray Spool::lineOf(const Draft &draft, bool isRunning) const
{
    return Private::lineOf({m_file.token(), m_idOffset, isRunning}, Format::rowOf(draft));
}

void Spool::append(Drafts drafts)
{
    if (drafts.empty() || m_isFull)
        return;
    const qint64 room = mostBytes() - m_size;
    QByteArray lines;
    for (const std::shared_ptr<Draft> &draft : drafts) {
        const QByteArray line = lineOf(*draft, true);
        if ((m_isFull = lines.size() + line.size() > room))
            break;
        lines += line;
    }
    if (m_lock.write(m_size, lines))
        m_size += lines.size();
    else
        m_isFull = true;
}

void Spool::replaceOwnEntries(Drafts drafts, bool hasEnded)
{
    const qint64 room = mostBytes();
    const Drafts beforeEnd = drafts.first(drafts.size() - int(hasEnded && !drafts.empty()));
    QByteArray lines = m_inheritedLines;
    m_isFull = false;
    for (const std::shared_ptr<Draft> &draft : beforeEnd) {
        const QByteArray line = lineOf(*draft, true);
        // The first may be the start, which goes in whatever was inherited.
        m_isFull = draft != drafts.front() && lines.size() + line.size() > room;
        if (m_isFull && hasEnded) {
            Draft gap = Draft::of(LogbookEntry::Kind::Interrupted, draft->entry.time, {},
                                  u"the process ended before the rest could be written"_s);
            gap.entry.id = drafts.back()->entry.id - 1;
            lines += lineOf(gap, true);
        }
        if (m_isFull)
            break;
        lines += line;
    }
    if (beforeEnd.size() < drafts.size())
        lines += lineOf(*drafts.back(), false);

    // The file is never emptied first, as the process may end at any moment.
    if (m_lock.write(0, lines) && m_lock.resize(lines.size()))
        m_size = lines.size();
    else
        m_isFull = true;
}

} // namespace Steward::Private
