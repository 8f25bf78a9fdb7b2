#pragma once

namespace Steward::Ctl {

// Whether the standard output is a terminal. If so, it has been readied for UTF-8 and colours.
bool prepareTerminal();

} // namespace Steward::Ctl
