#pragma once

namespace Steward::Platform {

// How many more files the process may open, counted no further than `enough`.
int freeDescriptors(int enough);

} // namespace Steward::Platform
