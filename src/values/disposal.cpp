#include "values/disposal.h"

#include <utility>

namespace Steward::Private {

namespace {
thread_local Disposal::Objects *keptOnThisThread = nullptr;
}

Disposal::Disposal(Objects &kept) : m_outer(std::exchange(keptOnThisThread, &kept)) { }

Disposal::~Disposal()
{
    keptOnThisThread = m_outer;
}

void Disposal::dispose(std::shared_ptr<const void> object)
{
    if (keptOnThisThread)
        keptOnThisThread->push_back(std::move(object));
}

} // namespace Steward::Private
