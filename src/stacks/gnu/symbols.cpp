#include "stacks/symbols.h"

#include <backtrace.h>
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace Steward::Stacks {

namespace {

// A reader knows only the modules that were loaded when it was made, and libbacktrace cannot free
// one. So a library that comes later needs another, and their number needs a limit.
constexpr std::size_t MostReaders = 8;

struct Reader
{
    Modules modules;
    backtrace_state *state;
};

// Missing debug information is the usual error, and the frame then shows what is known.
void ignoreError(void *, const char *, int) { }

bool isAmong(const Modules &modules, const Module &module)
{
    return std::find(modules.begin(), modules.end(), module) != modules.end();
}

QString readableName(const char *name)
{
    // The demangler would take a C function named "f" for the type float.
    if (!name || !std::string_view(name).starts_with("_Z"))
        return QString::fromUtf8(name);
    const std::unique_ptr<char, decltype(&std::free)> readable(
        abi::__cxa_demangle(name, nullptr, nullptr, nullptr), &std::free);
    return QString::fromUtf8(readable ? readable.get() : name);
}

int appendPlace(void *places, Address, const char *file, int line, const char *function)
{
    static_cast<std::vector<Place> *>(places)->push_back(
        {readableName(function), QString::fromLocal8Bit(file), line});
    return 0;
}

void nameAfterSymbol(void *place, Address, const char *symbol, Address, Address)
{
    if (symbol)
        static_cast<Place *>(place)->function = readableName(symbol);
}

class Readers
{
public:
    std::vector<Place> placesAt(Address address, const Module &module)
    {
        const std::lock_guard lock(m_mutex);
        backtrace_state *state = readerOf(module);
        if (!state)
            return {Place()};
        std::vector<Place> places;
        backtrace_pcinfo(state, address, appendPlace, ignoreError, &places);
        if (places.empty())
            places.emplace_back();
        // Debug information calls a lambda just "operator()". The symbol has the whole name.
        backtrace_syminfo(state, address, nameAfterSymbol, ignoreError, &places.back());
        return places;
    }

private:
    backtrace_state *readerOf(const Module &module)
    {
        for (const Reader &reader : m_readers) {
            if (isAmong(reader.modules, module))
                return reader.state;
        }
        if (m_readers.size() == MostReaders)
            return nullptr;
        Modules modules = modulesWithTheirFiles();
        if (!isAmong(modules, module))
            return nullptr;
        backtrace_state *state = backtrace_create_state(nullptr, 0, ignoreError, nullptr);
        if (!state)
            return nullptr;
        m_readers.push_back({std::move(modules), state});
        // The first question makes it read everything.
        std::vector<Place> unused;
        setLoaderBusy(true);
        backtrace_pcinfo(state, module.begin, appendPlace, ignoreError, &unused);
        setLoaderBusy(false);
        return state;
    }

    std::mutex m_mutex;
    std::vector<Reader> m_readers;
};

} // namespace

std::vector<Place> placesAt(Address address, const Module &module)
{
    // Never destroyed, because the log may still be written while the process exits.
    static auto &readers = *new Readers;
    return readers.placesAt(address, module);
}

} // namespace Steward::Stacks
