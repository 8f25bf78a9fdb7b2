#include "platform/thisprogram.h"

#include <QCoreApplication>
#include <QProcess>

#include <qt_windows.h>

#include <cstdio>
#include <string>

namespace Steward::Platform {

QString programToLaunch()
{
    return QCoreApplication::applicationFilePath();
}

QString replaceableFileAt(const void *address)
{
    constexpr DWORD ByAddress =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    constexpr DWORD LongestPath = 32'768;
    HMODULE module = nullptr;
    if (!GetModuleHandleExW(ByAddress, static_cast<LPCWSTR>(address), &module))
        return {};
    std::wstring path(LongestPath, L'\0');
    path.resize(GetModuleFileNameW(module, path.data(), LongestPath));
    return QString::fromStdWString(path);
}

// The command line has the name.
void nameThisProcess(const QString &) { }

// Nothing saves a process whose console is closed, so the child gets a hidden one of its own.
void holdRequestsToEnd(QProcess &child)
{
    child.setCreateProcessArgumentsModifier(
        [users = child.createProcessArgumentsModifier()](QProcess::CreateProcessArguments *launch) {
            launch->flags |= CREATE_NO_WINDOW;
            if (users)
                users(launch);
        });

    // From there it could not write to this process's console.
    DWORD mode = 0;
    if (child.processChannelMode() != QProcess::ForwardedOutputChannel
        || !GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode)) {
        return;
    }
    child.setProcessChannelMode(QProcess::SeparateChannels);
    QObject::connect(&child, &QProcess::readyReadStandardOutput, &child, [&child] {
        const QByteArray output = child.readAllStandardOutput();
        std::fwrite(output.constData(), 1, std::size_t(output.size()), stdout);
        std::fflush(stdout);
    });
}

void ignoreRequestsToEnd()
{
    SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
}

} // namespace Steward::Platform
