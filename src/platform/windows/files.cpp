#include "platform/files.h"

#include "platform/windows/ownedhandle.h"

namespace Steward::Platform {

namespace {

OwnedHandle openForWriting(const std::filesystem::path &path, DWORD sharing, DWORD disposition)
{
    return own(CreateFileW(path.c_str(), GENERIC_WRITE, sharing, nullptr, disposition,
                           FILE_ATTRIBUTE_NORMAL, nullptr));
}

std::error_code lastError()
{
    return {int(GetLastError()), std::system_category()};
}

bool seek(const OwnedHandle &file, qint64 offset)
{
    LARGE_INTEGER distance{};
    distance.QuadPart = offset;
    return SetFilePointerEx(file.get(), distance, nullptr, FILE_BEGIN);
}

} // namespace

// It takes the permissions of its folder, as is usual here.
std::error_code createPrivateFile(const std::filesystem::path &path)
{
    const OwnedHandle file = openForWriting(path, FILE_SHARE_READ | FILE_SHARE_WRITE, CREATE_NEW);
    return file || GetLastError() == ERROR_FILE_EXISTS ? std::error_code() : lastError();
}

std::optional<qint64> fileSizeLimit()
{
    return {};
}

void surviveFileSizeLimit() { }

struct LockedFile::Private
{
    OwnedHandle file;
    std::filesystem::path path;
};

LockedFile::LockedFile() : d(std::make_unique<Private>()) { }

LockedFile::~LockedFile() = default;

// The sharing mode is the lock. It also keeps the file from being deleted.
std::error_code LockedFile::open(const std::filesystem::path &path)
{
    close();
    d->path = path;
    d->file = openForWriting(path, FILE_SHARE_READ, OPEN_ALWAYS);
    if (d->file)
        return {};
    return GetLastError() == ERROR_SHARING_VIOLATION
               ? std::make_error_code(std::errc::device_or_resource_busy)
               : lastError();
}

bool LockedFile::isOpen() const
{
    return d->file != nullptr;
}

void LockedFile::close()
{
    d->file.reset();
}

// It stays if a reader or the next owner has opened it, so it is emptied first.
void LockedFile::closeAndRemove()
{
    if (!isOpen())
        return;
    resize(0);
    close();
    DeleteFileW(d->path.c_str());
}

bool LockedFile::write(qint64 offset, QByteArrayView bytes)
{
    DWORD written = 0;
    return seek(d->file, offset)
           && WriteFile(d->file.get(), bytes.data(), DWORD(bytes.size()), &written, nullptr)
           && written == DWORD(bytes.size());
}

bool LockedFile::resize(qint64 size)
{
    return seek(d->file, size) && SetEndOfFile(d->file.get());
}

} // namespace Steward::Platform
