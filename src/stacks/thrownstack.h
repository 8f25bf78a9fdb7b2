#pragma once

#include "stacks/modules.h"
#include "values/errorstack.h"

#include <span>

namespace Steward::Stacks {

// The calls that led to one throw. Immutable.
class ThrownStack final : public Detail::ErrorStack
{
public:
    // `handled` is the stack of an exception of the same type that the thrower was handling, if
    // there was one. The new exception may be no more than a copy of it.
    ThrownStack(std::span<const Address> calls, std::shared_ptr<const ThrownStack> handled);

    QStringList frames() const override;

private:
    std::vector<Address> m_calls;
    // As they were at the throw. By the time of frames(), another library may lie at an address.
    std::shared_ptr<const Modules> m_modules;
    std::shared_ptr<const ThrownStack> m_handled;
    int m_handledCount = 0;
};

} // namespace Steward::Stacks
