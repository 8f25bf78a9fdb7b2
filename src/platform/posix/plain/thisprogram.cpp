#include "platform/thisprogram.h"

#include "platform/posix/anonymousfile.h"

#include <QCoreApplication>
#include <QFile>
#include <QRandomGenerator>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace Steward::Platform {

QString programToLaunch()
{
    return QCoreApplication::applicationFilePath();
}

QString replaceableFileAt(const void *address)
{
    Dl_info module{};
    return dladdr(address, &module) != 0 ? QFile::decodeName(module.dli_fname) : QString();
}

// The command line has the name.
void nameThisProcess(const QString &) { }

int openAnonymousFile(std::size_t size)
{
    const QByteArray name =
        "/steward-" + QByteArray::number(QRandomGenerator::system()->generate64(), 16);
    const int file = shm_open(name.constData(), O_RDWR | O_CREAT | O_EXCL, 0);
    if (file == -1 || (shm_unlink(name.constData()) == 0 && ftruncate(file, off_t(size)) == 0))
        return file;
    const int failure = errno;
    close(file);
    errno = failure;
    return -1;
}

} // namespace Steward::Platform
