#include "platform/files.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <limits>
#include <utility>

namespace Steward::Platform {

namespace {

constexpr mode_t OwnerOnly = S_IRUSR | S_IWUSR;

std::error_code lastError()
{
    return {errno, std::generic_category()};
}

} // namespace

std::error_code createPrivateFile(const std::filesystem::path &path)
{
    const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OwnerOnly);
    if (file == -1)
        return errno == EEXIST ? std::error_code() : lastError();
    ::close(file);
    return {};
}

std::optional<qint64> fileSizeLimit()
{
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return {};
    return qint64(std::min<quint64>(limit.rlim_cur, std::numeric_limits<qint64>::max()));
}

// The signal is sent to the thread that wrote, and is discarded when that ends.
void surviveFileSizeLimit()
{
    sigset_t tooLarge;
    sigemptyset(&tooLarge);
    sigaddset(&tooLarge, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &tooLarge, nullptr);
}

struct LockedFile::Private
{
    int descriptor = -1;
    std::filesystem::path path;
};

LockedFile::LockedFile() : d(std::make_unique<Private>()) { }

LockedFile::~LockedFile()
{
    close();
}

// QLockFile takes the same kind of lock, so each keeps the other out.
std::error_code LockedFile::open(const std::filesystem::path &path)
{
    const std::error_code busy = std::make_error_code(std::errc::device_or_resource_busy);
    d->path = path;
    // The last owner may remove the file between these two calls.
    for (int attempt = 0; attempt < 2; ++attempt) {
        close();
        d->descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, OwnerOnly);
        if (d->descriptor == -1)
            return lastError();
        if (flock(d->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            break;
        if (isOpen())
            return {};
    }
    ::close(std::exchange(d->descriptor, -1));
    return busy;
}

bool LockedFile::isOpen() const
{
    struct stat opened = {};
    struct stat named = {};
    return d->descriptor != -1 && fstat(d->descriptor, &opened) == 0
           && stat(d->path.c_str(), &named) == 0 && opened.st_dev == named.st_dev
           && opened.st_ino == named.st_ino;
}

void LockedFile::close()
{
    if (d->descriptor != -1)
        ::close(std::exchange(d->descriptor, -1));
}

void LockedFile::closeAndRemove()
{
    if (isOpen())
        unlink(d->path.c_str());
    close();
}

bool LockedFile::write(qint64 offset, QByteArrayView bytes)
{
    return pwrite(d->descriptor, bytes.data(), bytes.size(), off_t(offset)) == bytes.size();
}

bool LockedFile::resize(qint64 size)
{
    return ftruncate(d->descriptor, off_t(size)) == 0;
}

} // namespace Steward::Platform
