#include "values/errorstack.h"

#include "values/error_p.h"

#include <atomic>

namespace Steward::Detail {

namespace {
constinit std::atomic<ErrorStack::Finder> stackFinder = nullptr;
constinit std::atomic<const ChildTracer *> childTracer = nullptr;
} // namespace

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

Error ErrorStack::attach(const Error &error, std::shared_ptr<const ErrorStack> stack)
{
    return Private::withStack(error, std::move(stack));
}

const ChildTracer *ChildTracer::instance()
{
    return childTracer;
}

void ChildTracer::setInstance(const ChildTracer *tracer)
{
    childTracer = tracer;
}

} // namespace Steward::Detail
