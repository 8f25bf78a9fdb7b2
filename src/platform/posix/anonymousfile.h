#pragma once

#include <cstddef>

namespace Steward::Platform {

// A close-on-exec descriptor of that many bytes of memory, or -1 with errno set.
int openAnonymousFile(std::size_t size);

} // namespace Steward::Platform
