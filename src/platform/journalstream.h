#pragma once

namespace Steward::Platform {

// Whether the standard error leads to systemd's journal.
bool isErrorOutputJournal();

} // namespace Steward::Platform
