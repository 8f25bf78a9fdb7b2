#pragma once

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
