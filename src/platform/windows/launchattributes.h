#pragma once

#include <QProcess>

#include <qt_windows.h>

#include <vector>

namespace Steward::Platform {

// What makes CreateProcess put its child in a job from the first moment, and pass on no handle but
// the standard streams. It has to outlive that call.
class LaunchAttributes
{
public:
    explicit LaunchAttributes(HANDLE job) : m_job(job) { }
    ~LaunchAttributes();
    Q_DISABLE_COPY_MOVE(LaunchAttributes)

    // Adds to the attribute list that the arguments have, or gives them one. A list of handles that
    // is already there is kept. Returns false if the job could not be added.
    bool addTo(QProcess::CreateProcessArguments &arguments);

private:
    bool giveListTo(QProcess::CreateProcessArguments &arguments);

    HANDLE m_job;
    std::vector<HANDLE> m_inherited;
    std::vector<std::byte> m_list;
    STARTUPINFOEXW m_startup{};
};

} // namespace Steward::Platform
