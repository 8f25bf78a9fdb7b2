#include "values/error_p.h"

#ifndef Q_CC_MSVC
#include <cxxabi.h>
#endif

#include <cstdlib>
#include <exception>
#include <memory>
#include <typeinfo>

namespace Steward::Private {

#ifdef Q_CC_MSVC

// This runtime tells the type only of what can be caught by a base class.
QString currentExceptionType()
{
    try {
        throw;
    } catch (const std::exception &exception) {
        return QString::fromUtf8(typeid(exception).name()).section(u' ', 1); // after "class"
    } catch (const Error &) {
        return QStringLiteral("Steward::Error");
    } catch (...) {
        return QStringLiteral("an unknown type");
    }
}

#else

QString currentExceptionType()
{
    const char *mangled = abi::__cxa_current_exception_type()->name();
    const std::unique_ptr<char, decltype(&std::free)> readable(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), &std::free);
    return QString::fromUtf8(readable ? readable.get() : mangled);
}

#endif

} // namespace Steward::Private
