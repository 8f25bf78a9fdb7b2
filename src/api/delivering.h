#pragma once

#include "runtime/engine/engine.h"

namespace Steward::Private {

// Delivers the results and signals that were sent to the calling thread by then. False if
// `sliceEnd` came first.
//
// Once the engine has stopped, that ends at its shutdown's deadline. What is left of its services'
// is then dropped, logged, and added to its Outcome.
bool deliverBacklog(Engine &engine, Instant upTo, Instant sliceEnd);

} // namespace Steward::Private
