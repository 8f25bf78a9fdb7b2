#pragma once

// The include fails on purpose. That ends the compilation, which #error does not.
#if defined(Q_MOC_RUN)
#elif (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) <= 201703L
#error "Steward needs C++20. With qmake, add CONFIG += c++20. With CMake, link Steward::Core."
#include <Steward/needs C++20>
#elif !defined(__cpp_rtti) && !defined(__GXX_RTTI) && !defined(_CPPRTTI)
#error "Steward needs run-time type information. Remove -fno-rtti, or CONFIG += rtti_off."
#include <Steward/needs RTTI>
#endif

#include <QtCore/qglobal.h>

#include <chrono>

#if defined(STEWARD_STATIC)
#define STEWARD_CORE_EXPORT
#elif defined(StewardCore_EXPORTS)
#define STEWARD_CORE_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_CORE_EXPORT Q_DECL_IMPORT
#endif

QT_FORWARD_DECLARE_CLASS(QDebug)

/// Supervision for the background services of a Qt application. Start at Controller.
namespace Steward {

/// Every timeout and interval. Any value is honoured, up to `Duration::max()`.
using Duration = std::chrono::milliseconds;

} // namespace Steward
