#include "stewardctl/terminal.h"

#include <unistd.h>

namespace Steward::Ctl {

bool prepareTerminal()
{
    return isatty(STDOUT_FILENO) == 1;
}

} // namespace Steward::Ctl
