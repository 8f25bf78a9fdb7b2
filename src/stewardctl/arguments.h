#pragma once

#include <Steward/global.h>

#include <QStringList>

#include <optional>

namespace Steward::Ctl {

struct Arguments
{
    QString command{}; // also "help" or "version"
    QString operand{}; // the NAME or FILE
    QString socket{};
    Duration timeout{};
    std::optional<Duration> since{};
    bool json = false;
    bool failures = false;
};

// Throws a Failure for a mistake.
Arguments parseArguments(const QStringList &words);
QString helpText();

} // namespace Steward::Ctl
