#pragma once

#include <Steward/servicekind.h>
#include <Steward/worker.h>

namespace Steward {

// workerService(), with the inbox of a Handle or with none.
Service makeWorkerService(const QString &name, std::function<std::unique_ptr<Worker>()> factory,
                          std::shared_ptr<Detail::Inbox> inbox);

} // namespace Steward
