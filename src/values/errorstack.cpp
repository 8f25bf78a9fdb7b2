#include "values/errorstack.h"

#include <atomic>

namespace Steward::Detail {

namespace {
constinit std::atomic<ErrorStack::Finder> stackFinder = nullptr;
}

ErrorStack::~ErrorStack() = default;

void ErrorStack::setFinder(Finder finder)
{
    stackFinder = finder;
}

std::shared_ptr<const ErrorStack> ErrorStack::find(const std::exception_ptr &exception)
{
    const Finder finder = stackFinder;
    return finder ? finder(exception) : nullptr;
}

} // namespace Steward::Detail
