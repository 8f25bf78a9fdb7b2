// Every `throw` calls __cxa_throw. This library comes before libstdc++ in the loader's search, so
// its definition is the one called, even from inside libstdc++. It notes the stack and passes on.

#include "stacks/throwtable.h"

#include <QScopeGuard>
#include <QScopedValueRollback>

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

// A static build tells the linker to look for this, which brings this file into the program.
extern "C" [[gnu::used]] void steward_stacks() { }

namespace Steward::Stacks {

namespace {

using Destructor = ThrowTable::Destructor;
using Throw = void (*)(void *object, std::type_info *type, Destructor destructor);

// A sanitizer's, or libstdc++'s.
Throw nextThrow()
{
    // Not initialised as a static, whose guard could deadlock with the loader's lock.
    static constinit std::atomic<void *> next = nullptr;
    if (!next) {
        void *found = dlsym(RTLD_NEXT, "__cxa_throw");
        // Inside a library that was loaded after libstdc++, there is no next one.
        next = found ? found : dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_throw");
    }
    return reinterpret_cast<Throw>(next.load());
}

class CallWalk
{
public:
    // The frames before the one that `thrower` returns to are this library's own.
    explicit CallWalk(Address thrower) : m_thrower(thrower) { _Unwind_Backtrace(visit, this); }

    std::span<const Address> calls() const { return {m_calls.data(), m_count}; }

private:
    static _Unwind_Reason_Code visit(_Unwind_Context *frame, void *self)
    {
        auto &walk = *static_cast<CallWalk *>(self);
        int isInterrupted = 0;
        const Address address = _Unwind_GetIPInfo(frame, &isInterrupted);
        // A return address lies after its call, and may belong to the next line or function.
        if (address != 0 && (walk.m_count > 0 || address == walk.m_thrower))
            walk.m_calls[walk.m_count++] = isInterrupted ? address : address - 1;
        return walk.m_count < walk.m_calls.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
    }

    Address m_thrower;
    std::array<Address, ThrownStack::MostCalls> m_calls{};
    std::size_t m_count = 0;
};

std::shared_ptr<const ThrownStack> stackOf(const std::exception_ptr &exception)
{
    // An exception_ptr is just the address of the thrown object.
    const void *object = nullptr;
    static_assert(sizeof(exception) == sizeof(object));
    std::memcpy(&object, static_cast<const void *>(&exception), sizeof(object));
    return ThrowTable::instance().find(object);
}

std::shared_ptr<const Detail::ErrorStack> findForCore(const std::exception_ptr &exception)
{
    return stackOf(exception);
}

std::shared_ptr<const ThrownStack> stackOfHandled(const std::type_info &type)
{
    const std::exception_ptr handled = std::current_exception();
    return handled && *abi::__cxa_current_exception_type() == type ? stackOf(handled) : nullptr;
}

// Gives the destructor that the exception is to have.
Destructor noteThrow(void *object, const std::type_info &type, Destructor destructor,
                     Address thrower)
{
    // Noting allocates, and the bad_alloc of that comes through here as well.
    static constinit thread_local bool isNoting = false;
    if (isNoting)
        return destructor;
    const QScopedValueRollback noting(isNoting, true);
    const auto keepErrno = qScopeGuard([before = errno] { errno = before; });

    try {
        const CallWalk walk(thrower);
        if (walk.calls().empty())
            return destructor;
        auto stack = std::make_shared<const ThrownStack>(walk.calls(), stackOfHandled(type));
        ThrowTable &table = ThrowTable::instance();
        Detail::ErrorStack::setFinder(findForCore);
        return table.add(object, destructor, std::move(stack));
    } catch (const std::bad_alloc &) {
        return destructor;
    }
}

} // namespace

} // namespace Steward::Stacks

void __cxxabiv1::__cxa_throw(void *object, std::type_info *type, void (*destructor)(void *))
{
    using namespace Steward::Stacks;
    const auto thrower = Address(__builtin_extract_return_addr(__builtin_return_address(0)));
    nextThrow()(object, type, noteThrow(object, *type, destructor, thrower));
    std::terminate();
}
