#pragma once

#include "values/errorstack.h"

namespace Steward::Private {

// The readable name of the type of the exception being handled, whatever it derives from. The
// platform defines it.
QString currentExceptionType();

Error withStack(const Error &error, std::shared_ptr<const Detail::ErrorStack> stack);

} // namespace Steward::Private
