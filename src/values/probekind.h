#pragma once

namespace Steward::Private {

enum class ProbeKind { Status, Liveness, Readiness };

} // namespace Steward::Private
