#include "stacks/modules.h"

#include <link.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <limits>
#include <mutex>
#include <span>

namespace Steward::Stacks {

namespace {

// It grows whenever a library is loaded or unloaded.
std::uint64_t loaderChanges()
{
    std::uint64_t changes = 0;
    const auto readFirst = [](dl_phdr_info *info, std::size_t, void *result) {
        *static_cast<std::uint64_t *>(result) = info->dlpi_adds + info->dlpi_subs;
        return 1;
    };
    dl_iterate_phdr(readFirst, &changes);
    return changes;
}

int appendModule(dl_phdr_info *info, std::size_t, void *modules)
{
    Module module{info->dlpi_name, info->dlpi_addr, std::numeric_limits<Address>::max()};
    for (const auto &segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
        const Address begin = module.base + segment.p_vaddr;
        if (segment.p_type == PT_LOAD) {
            module.begin = std::min(module.begin, begin);
            module.end = std::max(module.end, begin + segment.p_memsz);
        } else if (segment.p_type == PT_NOTE) { // One of the notes is the build ID.
            const std::string_view notes(reinterpret_cast<const char *>(begin), segment.p_memsz);
            module.build ^= std::hash<std::string_view>()(notes);
        }
    }
    static_cast<Modules *>(modules)->push_back(std::move(module));
    return 0;
}

constinit std::atomic<bool> isLoaderBusy = false;

struct ModuleCache
{
    std::mutex mutex;
    std::uint64_t changes = 0;
    std::shared_ptr<const Modules> modules;
};

} // namespace

std::shared_ptr<const Modules> loadedModules()
{
    // Never destroyed, because threads may throw while the process exits.
    static auto &cache = *new ModuleCache;

    if (isLoaderBusy) {
        const std::lock_guard lock(cache.mutex);
        return cache.modules;
    }

    // The loader has a lock of its own, so it is never called with the cache's held.
    const std::uint64_t changes = loaderChanges();
    std::unique_lock lock(cache.mutex);
    if (cache.modules && cache.changes == changes)
        return cache.modules;
    lock.unlock();

    const auto modules = std::make_shared<Modules>();
    dl_iterate_phdr(appendModule, modules.get());
    lock.lock();
    cache.changes = changes;
    cache.modules = modules;
    return modules;
}

void setLoaderBusy(bool isBusy)
{
    isLoaderBusy = isBusy;
}

Modules modulesWithTheirFiles()
{
    std::ifstream mappings("/proc/self/maps");
    if (!mappings)
        return {};
    Modules modules = *loadedModules();
    for (std::string line; std::getline(mappings, line);) {
        if (!line.ends_with(" (deleted)"))
            continue;
        // The program's own file stays readable, through /proc.
        const auto begin = Address(std::stoull(line, nullptr, 16));
        std::erase_if(modules, [begin](const Module &module) {
            return !module.path.empty() && module.contains(begin);
        });
    }
    return modules;
}

std::string pathOf(const Module &module)
{
    std::error_code ignored;
    return module.path.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored).string()
                               : module.path;
}

} // namespace Steward::Stacks
