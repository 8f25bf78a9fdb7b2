#include "stewardctl/terminal.h"

#include <windows.h>

namespace Steward::Ctl {

bool prepareTerminal()
{
    const HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode = 0;
    return GetConsoleMode(output, &mode) && SetConsoleOutputCP(CP_UTF8)
           && SetConsoleMode(output,
                             mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

} // namespace Steward::Ctl
