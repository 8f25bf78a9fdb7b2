#pragma once

// For Windows, where a program cannot stand in for a system function just by defining it.

#include "win32.h"

#include <string_view>

namespace Testing {

/// The program or DLL in which \a address lies.
inline HMODULE moduleAt(const void *address)
{
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS
                           | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       static_cast<LPCWSTR>(address), &module);
    return module;
}

inline HMODULE qtCoreModule()
{
    return moduleAt(qVersion());
}

/// In a static build, that is the program.
inline HMODULE stewardsModule()
{
    const HMODULE library = GetModuleHandleW(L"libStewardCore.dll");
    return library ? library : GetModuleHandleW(nullptr);
}

/// While it exists, the calls that one module makes to a function of another go to a replacement.
class ImportHook
{
public:
    template <class Function>
    ImportHook(HMODULE caller, std::string_view name, Function *replacement)
        : m_slot(slotOf(caller, name))
    {
        if (m_slot)
            m_original = exchange(reinterpret_cast<void *>(replacement));
    }

    ~ImportHook()
    {
        if (m_slot)
            exchange(m_original);
    }
    Q_DISABLE_COPY_MOVE(ImportHook)

    /// False if the module does not import the function.
    bool isInPlace() const { return m_slot != nullptr; }

private:
    template <class T>
    static T *at(HMODULE module, ULONG_PTR offset)
    {
        return reinterpret_cast<T *>(reinterpret_cast<char *>(module) + offset);
    }

    // For each DLL that a module uses, it has a list of names and a matching list of addresses.
    static void **slotOf(HMODULE module, std::string_view name)
    {
        if (!module)
            return nullptr;
        const auto *headers =
            at<IMAGE_NT_HEADERS>(module, at<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
        const DWORD imports =
            headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
        for (auto *dll = at<IMAGE_IMPORT_DESCRIPTOR>(module, imports); dll->Name; ++dll) {
            auto **slot = at<void *>(module, dll->FirstThunk);
            for (auto *entry = at<ULONG_PTR>(module, dll->OriginalFirstThunk); *entry;
                 ++entry, ++slot) {
                if (!IMAGE_SNAP_BY_ORDINAL(*entry)
                    && at<char>(module, *entry + offsetof(IMAGE_IMPORT_BY_NAME, Name)) == name)
                    return slot;
            }
        }
        return nullptr;
    }

    void *exchange(void *function)
    {
        DWORD protection = 0;
        VirtualProtect(m_slot, sizeof *m_slot, PAGE_EXECUTE_READWRITE, &protection);
        void *const before = InterlockedExchangePointer(m_slot, function);
        VirtualProtect(m_slot, sizeof *m_slot, protection, &protection);
        return before;
    }

    void **const m_slot;
    void *m_original = nullptr;
};

} // namespace Testing
