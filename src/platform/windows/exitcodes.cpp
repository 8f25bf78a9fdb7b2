#include "platform/windows/exitcodes.h"

#include <algorithm>
#include <array>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

struct NamedCode
{
    quint32 code;
    QStringView verb;
    QStringView meaning;
};

// Windows' own texts for these are templates for a dialog, with holes for addresses and names.
constexpr auto NamedCodes = std::to_array<NamedCode>({
    {KilledCode, u"was ended", u"killed"},
    {0x40010004, u"was ended", u"terminated by a debugger or at log-off"},
    {0x80000003, u"crashed", u"breakpoint"},
    {0xC0000005, u"crashed", u"access violation"},
    {0xC0000006, u"crashed", u"in-page error"},
    {0xC0000017, u"crashed", u"out of memory"},
    {0xC000001D, u"crashed", u"illegal instruction"},
    {0xC000007B, u"failed to load", u"invalid image format"},
    {0xC0000094, u"crashed", u"integer division by zero"},
    {0xC00000FD, u"crashed", u"stack overflow"},
    {0xC0000135, u"failed to load", u"DLL not found"},
    {0xC0000139, u"failed to load", u"entry point not found"},
    {0xC000013A, u"was ended", u"Ctrl+C, Ctrl+Break or a closed console"},
    {0xC0000142, u"failed to load", u"DLL initialisation failed"},
    {0xC0000374, u"crashed", u"heap corruption"},
    {0xC0000409, u"crashed", u"fail fast, as by abort()"},
    {0xE06D7363, u"crashed", u"unhandled C++ exception"},
});

} // namespace

QString describeExitCode(quint32 code)
{
    const QString hex = u"0x"_s + QString::number(code, 16).toUpper().rightJustified(8, u'0');
    if (const auto named = std::ranges::find(NamedCodes, code, &NamedCode::code);
        named != NamedCodes.end()) {
        return u"%1 with %2 (%3)"_s.arg(named->verb, hex, named->meaning);
    }
    if (code >> 28 == 0xC) // an error of the system's own
        return u"crashed with "_s + hex;
    // Programs give small numbers in decimal, and an HRESULT in hexadecimal.
    const bool isSmall = qAbs(qint64(qint32(code))) <= 0xFFFF;
    return u"exited with code "_s + (isSmall ? QString::number(qint32(code)) : hex);
}

} // namespace Steward::Platform
