#pragma once

#include <Steward/newsfeed.h>

namespace Steward::Private {

enum class Progress { Hidden, Shown };

// One line, of printable characters, that says what is wrong with a controller.
QString statusLine(ServiceGroup::State state, const News::Reports &reports,
                   const QList<ServiceInfo> &services, Progress progress);

} // namespace Steward::Private
