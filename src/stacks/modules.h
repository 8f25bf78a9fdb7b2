#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace Steward::Stacks {

using Address = std::uintptr_t;

// The program or a shared library, where it lies in memory.
struct Module
{
    std::string path; // empty for the program
    Address base = 0; // an address less this is the offset that addr2line takes
    Address begin = 0;
    Address end = 0;
    std::size_t build = 0; // tells a library from a rebuilt one that was loaded in its place

    bool contains(Address address) const { return begin <= address && address < end; }
    bool operator==(const Module &) const = default;
};

using Modules = std::vector<Module>;

// Any thread. Cheap, and the same list, until a library is loaded or unloaded.
std::shared_ptr<const Modules> loadedModules();

// libbacktrace holds the loader's lock while it reads debug information. No library comes or goes
// meanwhile, so loadedModules() gives its last list, and a `throw` does not wait.
void setLoaderBusy(bool isBusy);

// Leaves out the libraries whose files have been replaced, as an upgrade does. Empty if the system
// does not say which those are.
Modules modulesWithTheirFiles();

std::string pathOf(const Module &module);

} // namespace Steward::Stacks
