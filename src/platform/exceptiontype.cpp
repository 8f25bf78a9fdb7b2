#include "platform/exceptiontype.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <typeinfo>

namespace Steward::Platform {

QString currentExceptionType()
{
    const char *mangled = abi::__cxa_current_exception_type()->name();
    const std::unique_ptr<char, decltype(&std::free)> readable(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free);
    return QString::fromUtf8(readable ? readable.get() : mangled);
}

} // namespace Steward::Platform
