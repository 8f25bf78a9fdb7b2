#include "platform/windows/launchattributes.h"

#include <algorithm>

namespace Steward::Platform {

namespace {

// CreateProcess refuses a list that has a handle twice, or one that is not inheritable.
std::vector<HANDLE> inheritableStreams(const STARTUPINFOW &startup)
{
    std::vector<HANDLE> handles;
    for (const HANDLE handle : {startup.hStdInput, startup.hStdOutput, startup.hStdError}) {
        DWORD flags = 0;
        if (handle && handle != INVALID_HANDLE_VALUE && GetHandleInformation(handle, &flags)
            && (flags & HANDLE_FLAG_INHERIT) && std::ranges::count(handles, handle) == 0) {
            handles.push_back(handle);
        }
    }
    return handles;
}

} // namespace

LaunchAttributes::~LaunchAttributes()
{
    if (m_startup.lpAttributeList)
        DeleteProcThreadAttributeList(m_startup.lpAttributeList);
}

bool LaunchAttributes::addTo(QProcess::CreateProcessArguments &arguments)
{
    const bool hasList = arguments.flags & EXTENDED_STARTUPINFO_PRESENT;
    if (!hasList && !giveListTo(arguments))
        return false;
    const auto add = [&](DWORD_PTR attribute, HANDLE *handles, std::size_t count) {
        return UpdateProcThreadAttribute(
            reinterpret_cast<STARTUPINFOEXW *>(arguments.startupInfo)->lpAttributeList, 0,
            attribute, handles, count * sizeof(HANDLE), nullptr, nullptr);
    };

    // First, so that a list with no room for this is refused too.
    if (arguments.inheritHandles)
        m_inherited = inheritableStreams(*arguments.startupInfo);
    if (!m_inherited.empty())
        add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, m_inherited.data(), m_inherited.size());
    else if (!hasList)
        arguments.inheritHandles = false;
    return add(PROC_THREAD_ATTRIBUTE_JOB_LIST, &m_job, 1);
}

bool LaunchAttributes::giveListTo(QProcess::CreateProcessArguments &arguments)
{
    constexpr DWORD Count = 2;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, Count, 0, &size);
    m_list.resize(size);
    auto *const list = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(m_list.data());
    if (!InitializeProcThreadAttributeList(list, Count, 0, &size))
        return false;
    m_startup = {*arguments.startupInfo, list};
    m_startup.StartupInfo.cb = sizeof m_startup;
    arguments.startupInfo = &m_startup.StartupInfo;
    arguments.flags |= EXTENDED_STARTUPINFO_PRESENT;
    return true;
}

} // namespace Steward::Platform
