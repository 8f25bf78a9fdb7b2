#include "stewardctl/console.h"

#include "stewardctl/failure.h"
#include "stewardctl/terminal.h"

#include <cerrno>
#include <cstdio>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

bool steersTerminal(QChar character)
{
    const char16_t code = character.unicode();
    const bool breaksOrReorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return character.category() == QChar::Other_Control || breaksOrReorders;
}

bool writeLine(std::FILE *stream, const QString &line)
{
    const QByteArray bytes = line.toUtf8() + '\n';
    return std::fwrite(bytes.constData(), bytes.size(), 1, stream) == 1 && std::fflush(stream) == 0;
}

} // namespace

QString escaped(const QString &text)
{
    QString result;
    for (const QChar character : text) {
        if (character == u'\n')
            result += "\\n"_L1;
        else if (steersTerminal(character))
            result += u"\\u%1"_s.arg(int(character.unicode()), 4, 16, QChar(u'0'));
        else
            result += character;
    }
    return result;
}

void complain(const QString &text)
{
    writeLine(stderr, u"stewardctl: "_s + escaped(text));
}

Console::Console()
    : m_hasColour(prepareTerminal() && qEnvironmentVariableIsEmpty("NO_COLOR")
                  && qgetenv("TERM") != "dumb")
{
}

QString Console::painted(const QString &text, const QString &verdict) const
{
    using namespace Control::Verdict;
    return styled(text, verdict == Ok          ? "32"_L1
                        : verdict == Degraded  ? "33"_L1
                        : verdict == Unhealthy ? "1;31"_L1
                                               : ""_L1);
}

QString Console::bold(const QString &text) const
{
    return styled(text, "1"_L1);
}

QString Console::styled(const QString &text, QLatin1StringView style) const
{
    if (!m_hasColour || style.isEmpty())
        return escaped(text);
    return u"\x1b[%1m%2\x1b[0m"_s.arg(style, escaped(text));
}

void Console::print(const QString &line) const
{
    // Qt ignores SIGPIPE, so `watch | head` would never end.
    if (!writeLine(stdout, line))
        throw Failure{ExitCode::No, errno == EPIPE ? QString() : u"cannot write the output"_s};
}

void Console::printIndented(const QStringList &texts) const
{
    for (const QString &text : texts)
        print(u"    "_s + escaped(text));
}

void Console::print(const Control::Event &event) const
{
    QString line =
        u"%1  %2  %3"_s.arg(event.time.toLocalTime().toString(u"yyyy-MM-dd HH:mm:ss.zzz"),
                            bold(event.name.isEmpty() ? u"(application)"_s : event.name),
                            painted(event.title, event.verdict));
    if (!event.message.isEmpty() && event.message.compare(event.title, Qt::CaseInsensitive) != 0)
        line += u": "_s + escaped(event.message);
    print(line);
    printIndented(event.details);
}

} // namespace Steward::Ctl
