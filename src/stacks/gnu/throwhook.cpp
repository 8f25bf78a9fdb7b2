// Every `throw` calls __cxa_throw. This library comes before libstdc++ in the loader's search, so
// its definition is the one called, even from inside libstdc++. It notes the stack and passes on.
//
// With -static-libstdc++, the program has a definition of its own, which comes first. So the linker
// is also told to send the program's own calls to __wrap___cxa_throw.

#include "stacks/calls.h"
#include "stacks/crashstack.h"
#include "stacks/throwtable.h"

#include <QScopeGuard>
#include <QScopedValueRollback>

#include <cxxabi.h>
#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstring>

// A static build tells the linker to look for this, which brings this file into the program.
extern "C" [[gnu::used]] void steward_stacks() { }

namespace Steward::Stacks {

namespace {

using Destructor = ThrowTable::Destructor;
using Throw = void (*)(void *object, std::type_info *type, Destructor destructor);

// Here, as this is the one file that a static build is sure to link.
constexpr Detail::ChildTracer childTracer{watchForCrash, stackOfWatchedThread, stackOfCrash};
[[maybe_unused]] const bool tracesChildren = (Detail::ChildTracer::setInstance(&childTracer), true);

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
    if (isNoting || ThrowTable::gave(destructor))
        return destructor;
    const QScopedValueRollback noting(isNoting, true);
    const auto keepErrno = qScopeGuard([before = errno] { errno = before; });

    try {
        const Calls calls = Calls::from(thrower);
        if (calls.addresses().empty())
            return destructor;
        auto stack = std::make_shared<const ThrownStack>(calls.addresses(), stackOfHandled(type));
        ThrowTable &table = ThrowTable::instance();
        Detail::ErrorStack::setFinder(findForCore);
        return table.add(object, destructor, std::move(stack));
    } catch (const std::bad_alloc &) {
        return destructor;
    }
}

} // namespace

} // namespace Steward::Stacks

[[gnu::weak]] void __cxxabiv1::__cxa_throw(void *object, std::type_info *type,
                                           void (*destructor)(void *))
{
    using namespace Steward::Stacks;
    const auto thrower = Address(__builtin_extract_return_addr(__builtin_return_address(0)));
    nextThrow()(object, type, noteThrow(object, *type, destructor, thrower));
    std::terminate();
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {

void __real___cxa_throw(void *object, std::type_info *type, void (*destructor)(void *));

Q_DECL_EXPORT void __wrap___cxa_throw(void *object, std::type_info *type,
                                      void (*destructor)(void *))
{
    using namespace Steward::Stacks;
    const auto thrower = Address(__builtin_extract_return_addr(__builtin_return_address(0)));
    __real___cxa_throw(object, type, noteThrow(object, *type, destructor, thrower));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
