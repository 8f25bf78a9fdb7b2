#pragma once

#include <QString>

#include <chrono>
#include <optional>

struct Options
{
    QString databaseFile; // Empty for a temporary one.
    QString portName; // Empty for the simulated scanner.
    QString controlSocket; // Empty for none.
    QString screenshotFile;
    std::optional<std::chrono::milliseconds> quitAfter;
    std::optional<std::chrono::milliseconds> deadlockAfter;
    std::optional<std::chrono::milliseconds> freezeAfter;
    std::chrono::milliseconds freezeFor{};
    std::chrono::milliseconds scanInterval{};
    bool unplugOnce = true;
    bool operatorPage = false;
    bool dark = false;
};

// Reads the application's arguments. For --help or a mistake, it says so and ends the process.
Options parseOptions();
