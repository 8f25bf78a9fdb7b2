#pragma once

#include "logbook/file/database.h"

namespace Steward::Private {

// Folds a crash loop of the whole application, oldest runs first, for as long as `isCrowded`. A
// brief run that ended badly, and in which nothing new went wrong, is counted in the Started, the
// failures and the end of the run before it. Its own entries are deleted.
void foldRepeatedRuns(Database &database, const std::function<bool()> &isCrowded);

} // namespace Steward::Private
