#pragma once

#include <Steward/error.h>

#include <QtCore/QStringList>

#include <span>

namespace Steward::Detail {

// Where an exception was thrown. Steward::Stacks implements it; the core only carries it.
class STEWARD_CORE_EXPORT ErrorStack
{
public:
    using Finder = std::shared_ptr<const ErrorStack> (*)(const std::exception_ptr &exception);

    ErrorStack() = default;
    virtual ~ErrorStack();
    Q_DISABLE_COPY_MOVE(ErrorStack)

    // Any thread. Slow, as it reads debug information.
    virtual QStringList frames() const = 0;

    // The same error, with that stack.
    static Error attach(const Error &error, std::shared_ptr<const ErrorStack> stack);

    // Any thread. Until there is a finder, no exception has a stack.
    static void setFinder(Finder finder);
    static std::shared_ptr<const ErrorStack> find(const std::exception_ptr &exception);
};

// How a child process tells its host where it crashed or hangs. Steward::Stacks implements it.
struct STEWARD_CORE_EXPORT ChildTracer
{
    // In the child. A crash on any thread is noted there, and on this one a stack overflow too.
    void (*watch)(std::span<char> notes);
    // In the child, on another thread: where that one is now. It may take seconds.
    QStringList (*look)();
    // In the host. Null if there are no notes.
    std::shared_ptr<const ErrorStack> (*read)(std::span<const char> notes);

    // Any thread. Null unless the program links that library.
    static const ChildTracer *instance();
    static void setInstance(const ChildTracer *tracer);
};

} // namespace Steward::Detail
