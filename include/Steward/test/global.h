#pragma once

#include <Steward/global.h>

#if defined(STEWARD_STATIC)
#define STEWARD_TEST_EXPORT
#elif defined(StewardTest_EXPORTS)
#define STEWARD_TEST_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_TEST_EXPORT Q_DECL_IMPORT
#endif

/// Tools for testing supervised services with Qt Test. Include `<Steward/Test>`, and link
/// `Steward::Test`.
namespace Steward::Test {
}
