#pragma once

// Everything that a test of the public API needs.

#include "recorder.h"
#include "threadsanitizer.h"
#include "warnings.h"

#include <Steward/Test>

#define VERIFY_OK(...) QCOMPARE((__VA_ARGS__), Steward::Error())
