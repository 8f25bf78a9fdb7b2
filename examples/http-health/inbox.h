#pragma once

#include <Steward/HealthCheck>
#include <Steward/Service>

/// Something to report on: a service that is retried for as long as \a directory is missing, and
/// fails for good if a file has taken its place.
Steward::Service inboxService(const QString &name, const QString &directory);

/// Degraded when the disk that holds the current directory is nearly full.
Steward::HealthCheck diskCheck();
