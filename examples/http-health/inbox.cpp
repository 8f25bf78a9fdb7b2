#include "inbox.h"

#include <QFileInfo>
#include <QStorageInfo>

using namespace std::chrono_literals;

namespace {

Steward::Error inspect(const QString &directory)
{
    const QFileInfo info(directory);
    if (!info.exists())
        return Steward::Error("there is no directory " + directory);
    if (!info.isDir())
        return {Steward::Error::Kind::Permanent, directory + " is not a directory"};
    return {};
}

} // namespace

Steward::Service inboxService(const QString &name, const QString &directory)
{
    return {
        .name = name,
        .start = [directory](const Steward::Context &) { return inspect(directory); },
        .status = [directory] { return inspect(directory); },
        // A new process would not bring the directory back.
        .liveness = [] { return Steward::CheckResult(); },
        .restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                          .initialBackoff = 250ms,
                          .maxBackoff = 2s,
                          .healthFailureThreshold = 1},
        .probeInterval = 250ms,
    };
}

Steward::HealthCheck diskCheck()
{
    return {
        .name = "disk",
        .check = [](const std::stop_token &) -> Steward::CheckResult {
            if (QStorageInfo(".").bytesAvailable() < 100'000'000)
                return {Steward::Health::Degraded, "less than 100 MB is free"};
            return {};
        },
    };
}
