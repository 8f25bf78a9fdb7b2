#pragma once

#include <Steward/Controller>

#include <QByteArray>

inline constexpr char MetricsContentType[] = "text/plain; version=0.0.4; charset=utf-8";

/// The controller's latest state in Prometheus text format. Safe on any thread.
QByteArray metrics(const Steward::Controller &controller);
