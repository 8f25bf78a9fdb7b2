#include "platform/windows/outputpipe.h"

#include <QUuid>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

// Only a pipe with a name can be read without blocking.
std::unique_ptr<OutputPipe> OutputPipe::open(const std::function<void()> &readable)
{
    const QString name = uR"(\\.\pipe\steward-)"_s + QUuid::createUuid().toString(QUuid::Id128);
    SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
    std::unique_ptr<OutputPipe> pipe(new OutputPipe);
    pipe->m_completed = own(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    pipe->m_ownEnd = own(
        CreateNamedPipeW(qUtf16Printable(name),
                         PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, 0, Capacity, 0, nullptr));
    if (!pipe->m_completed || !pipe->m_ownEnd)
        return nullptr;
    pipe->m_childsEnd = own(CreateFileW(qUtf16Printable(name), GENERIC_WRITE | FILE_READ_ATTRIBUTES,
                                        0, &inheritable, OPEN_EXISTING, 0, nullptr));
    if (!pipe->m_childsEnd)
        return nullptr;

    pipe->m_notifier.setHandle(pipe->m_completed.get());
    QObject::connect(&pipe->m_notifier, &QWinEventNotifier::activated, &pipe->m_notifier, readable);
    pipe->beginRead();
    return pipe;
}

OutputPipe::~OutputPipe()
{
    if (DWORD count = 0; m_isReading) {
        CancelIoEx(m_ownEnd.get(), &m_request);
        GetOverlappedResult(m_ownEnd.get(), &m_request, &count, TRUE);
    }
}

QByteArray OutputPipe::read()
{
    QByteArray bytes;
    // A write of nothing completes a read too.
    while (bytes.isEmpty() && m_isReading) {
        DWORD count = 0;
        if (GetOverlappedResult(m_ownEnd.get(), &m_request, &count, FALSE)) {
            bytes = QByteArray(m_buffer.constData(), count);
            beginRead();
        } else if (GetLastError() == ERROR_IO_INCOMPLETE) {
            break;
        } else { // every writer has closed its end
            m_isReading = false;
            m_notifier.setEnabled(false);
        }
    }
    return bytes;
}

void OutputPipe::beginRead()
{
    m_request = {};
    m_request.hEvent = m_completed.get();
    m_isReading = ReadFile(m_ownEnd.get(), m_buffer.data(), MostInOneRead, nullptr, &m_request)
                  || GetLastError() == ERROR_IO_PENDING;
    m_notifier.setEnabled(m_isReading);
}

} // namespace Steward::Platform
