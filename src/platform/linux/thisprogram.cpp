#include "platform/thisprogram.h"

#include "platform/posix/anonymousfile.h"

#include <QFile>

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <span>

namespace Steward::Platform {

QString programToLaunch()
{
    return QStringLiteral("/proc/self/exe");
}

QString replaceableFileAt(const void *address)
{
    struct Search
    {
        std::uintptr_t address;
        bool isProgram = true; // which comes first
        QString file{};
    } search{reinterpret_cast<std::uintptr_t>(address)};

    const auto visit = [](dl_phdr_info *module, std::size_t, void *state) {
        Search &search = *static_cast<Search *>(state);
        const bool isProgram = std::exchange(search.isProgram, false);
        for (const auto &segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
            if (segment.p_type == PT_LOAD
                && search.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
                search.file = isProgram ? QString() : QFile::decodeName(module->dlpi_name);
                return 1;
            }
        }
        return 0;
    };
    dl_iterate_phdr(visit, &search);
    return search.file;
}

void nameThisProcess(const QString &name)
{
    prctl(PR_SET_NAME, name.toUtf8().constData());
}

// Sealed, because a mapping beyond the end of a file that the child has cut would crash its parent.
int openAnonymousFile(std::size_t size)
{
    const int file = memfd_create("steward-isolated", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file == -1
        || (ftruncate(file, off_t(size)) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0)) {
        return file;
    }
    const int failure = errno;
    close(file);
    errno = failure;
    return -1;
}

} // namespace Steward::Platform
