#pragma once

#include <QHostAddress>
#include <QString>

#include <chrono>

struct Options
{
    QHostAddress address;
    quint16 port = 0;
    QString name;
    QString directory;
    std::chrono::seconds drain{};
};

/// Reads the application's arguments. Bad ones end the process with a message.
Options parseOptions();
