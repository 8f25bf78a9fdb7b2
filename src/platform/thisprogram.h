#pragma once

#include <QProcess>

// For a program that starts itself as a child process.
namespace Steward::Platform {

// What to start. On Linux it is the running executable, even if its file has been replaced.
QString programToLaunch();
// The file from which the code or constant at that address was loaded. Empty if programToLaunch()
// is sure to load the same.
QString replaceableFileAt(const void *address);

// What `ps` and `top` show, where the system lets a process choose. On the main thread.
void nameThisProcess(const QString &name);
// In the parent: what asks the child to end misses it, or waits until it has called the next
// function.
void holdRequestsToEnd(QProcess &child);
// A signal that asks this process to end does nothing. The programs that it starts still obey one.
void ignoreRequestsToEnd();

} // namespace Steward::Platform
