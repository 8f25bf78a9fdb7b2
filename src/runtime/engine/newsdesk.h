#pragma once

#include "runtime/engine/transaction.h"

// The news that no single effect of the machine stands for.

namespace Steward::Private {

// With no lock held. Gives the queue how things stand, and from then on the engine's news.
void subscribe(Engine &engine, const std::shared_ptr<NewsQueue> &queue);

// For an engine that runs as a service of another: its ancestors' feeds hear of its services
// when it starts, and of their removal when it has stopped.
void joinParentsFeeds(Transaction &transaction);
void leaveParentsFeeds(Transaction &transaction);

} // namespace Steward::Private
