#pragma once

#include <Steward/HealthCheck>

// Watches the space that is left on the volume that holds the directory.
Steward::HealthCheck diskSpaceCheck(const QString &directory);
