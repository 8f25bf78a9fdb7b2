#pragma once

#include <Steward/error.h>

#include <QtCore/QStringList>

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

    // Any thread. Until there is a finder, no exception has a stack.
    static void setFinder(Finder finder);
    static std::shared_ptr<const ErrorStack> find(const std::exception_ptr &exception);
};

} // namespace Steward::Detail
