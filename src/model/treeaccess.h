#pragma once

// What a model that is built on a ServiceTreeModel needs of it.

#include "model/changequeue.h"

#include <Steward/servicetreemodel.h>

namespace Steward::Detail {

// That model's own changes have to take turns with the tree's.
STEWARD_CORE_EXPORT ChangeQueue changeQueueOf(const ServiceTreeModel &tree);

// A view that lays out only the rows in sight gains nothing from batches, and would stall on one
// with thousands of scattered removals. Call this before the tree has a source.
STEWARD_CORE_EXPORT void turnOffBatches(ServiceTreeModel &tree);

} // namespace Steward::Detail
