#include "control/listener.h"

#include "control/wire/protocol.h"

#include <QAbstractEventDispatcher>
#include <QDir>
#include <QLocalSocket>
#include <QLockFile>

#include <filesystem>

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

constexpr Duration RetryInterval{250};
constexpr Duration PatienceWithRival{2'000};

Error badPath(const QString &why)
{
    return {Error::Kind::InvalidConfiguration, why};
}

// Qt would replace whatever is there.
Error refusalOfFile(const QFileInfo &file)
{
    if (!file.dir().exists())
        return badPath(u"there is no folder '%1'; create it first"_s.arg(file.path()));
    if (!QFileInfo(file.path()).isWritable())
        return {Error::Kind::Unavailable, u"this user may not write in its folder"_s};
    std::error_code ignored;
    const auto status = std::filesystem::symlink_status(file.filesystemFilePath(), ignored);
    if (exists(status) && !is_socket(status))
        return badPath(u"a file that is not a socket is there; choose another path"_s);
    return {};
}

Error refusalOfOwner(const QString &name)
{
    QLocalSocket visitor;
    visitor.connectToServer(name);
    if (visitor.state() != QLocalSocket::UnconnectedState) {
        return {Error::Kind::Unavailable,
                u"something else listens there; stop that, or choose another path"_s};
    }
    const bool isFree = visitor.error() == QLocalSocket::ServerNotFoundError
                        || visitor.error() == QLocalSocket::ConnectionRefusedError;
    return isFree ? Error() : Error(Error::Kind::Unavailable, visitor.errorString());
}

} // namespace

Error Listener::open()
{
    setSocketOptions(UserAccessOption);
    if (Error refusal = claim())
        return refusal;

    // Qt stops listening, with no signal, if a client comes while no file descriptor is left.
    m_retry.setSingleShot(true);
    m_retry.callOnTimeout(this, [this] { std::ignore = claim(); });
    connect(QAbstractEventDispatcher::instance(), &QAbstractEventDispatcher::aboutToBlock, this,
            [this] {
                if (!isListening() && !m_retry.isActive())
                    m_retry.start(RetryInterval);
            });
    return {};
}

Error Listener::claim()
{
    if (m_name.isEmpty())
        return badPath(u"the path is empty"_s);

    // Two applications that start together must not both find the path free.
    QLockFile turn(m_name + u".claim"_s);
    if (SocketsAreFiles) {
        if (Error refusal = refusalOfFile(QFileInfo(m_name)))
            return refusal;
        if (!turn.tryLock(PatienceWithRival) && turn.error() == QLockFile::LockFailedError)
            return {Error::Kind::Unavailable, u"another process is claiming that path"_s};
    }
    if (Error refusal = refusalOfOwner(m_name))
        return refusal;

    removeServer(m_name);
    if (listen(m_name))
        return {};
    if (SocketsAreFiles && serverError() == QAbstractSocket::HostNotFoundError)
        return badPath(u"the path is too long for a socket; keep it under 90 bytes"_s);
    return {Error::Kind::Unavailable, errorString()};
}

} // namespace Steward::Control
