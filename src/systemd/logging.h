#pragma once

#include <QLoggingCategory>

namespace Steward::Private {

inline const QLoggingCategory &lcSystemd()
{
    static const QLoggingCategory category("steward.systemd", QtInfoMsg);
    return category;
}

} // namespace Steward::Private
