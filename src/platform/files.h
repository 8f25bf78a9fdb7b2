#pragma once

#include <QByteArrayView>

#include <filesystem>
#include <memory>
#include <optional>
#include <system_error>

// Files for a thread that may still be waiting for the disk while the process exits. Unlike QFile
// and QLockFile, these use no static object, and never wait for a sync.

namespace Steward::Platform {

// Makes an empty file that only its owner can use. One that exists is not even opened.
std::error_code createPrivateFile(const std::filesystem::path &path);

// The size beyond which this process may not write a file, if there is one.
std::optional<qint64> fileSizeLimit();
// A write beyond that size ends the process. After this call it only fails, on this thread and on
// those that it starts.
void surviveFileSizeLimit();

// A file that one owner at a time can open for writing, and that others can read. The system
// releases it however the process ends.
class LockedFile
{
public:
    LockedFile();
    ~LockedFile();
    Q_DISABLE_COPY_MOVE(LockedFile)

    // Creates it if need be. While another has it, this gives std::errc::device_or_resource_busy.
    std::error_code open(const std::filesystem::path &path);
    // False again once the file has been deleted or replaced.
    bool isOpen() const;
    void close();
    void closeAndRemove();

    bool write(qint64 offset, QByteArrayView bytes);
    bool resize(qint64 size);

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
