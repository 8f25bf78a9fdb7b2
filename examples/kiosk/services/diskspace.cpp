#include "diskspace.h"

#include <QLocale>
#include <QStorageInfo>

constexpr qint64 Mebibyte = qint64(1) << 20;

Steward::HealthCheck diskSpaceCheck(const QString &directory)
{
    const auto check = [directory](const std::stop_token &) -> Steward::CheckResult {
        const qint64 free = QStorageInfo(directory).bytesAvailable();
        if (free < 0)
            return Steward::Error("cannot measure " + directory);

        const QString message = QLocale().formattedDataSize(free, 1) + " free";
        if (free < 10 * Mebibyte)
            return {Steward::Health::Unhealthy, message};
        return {free < 200 * Mebibyte ? Steward::Health::Degraded : Steward::Health::Ok, message};
    };
    return {.name = "disk space", .check = check};
}
