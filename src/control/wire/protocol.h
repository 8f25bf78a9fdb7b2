#pragma once

// What a ControlSocket and stewardctl say to each other. Each message is a JSON object on one line.
// The client sends {"version", "command", "name"}. Each message of the reply has a "type", and the
// last one is {"type": "end"}, with an "error" if the request failed.

#include <QFileInfo>
#include <QJsonDocument>
#include <QJsonObject>

namespace Steward::Control {

constexpr int ProtocolVersion = 1;
constexpr qint64 LongestRequest = 4096; // in bytes, with the end of the line

#ifdef Q_OS_WIN
constexpr bool SocketsAreFiles = false;
#else
constexpr bool SocketsAreFiles = true;
#endif

// Qt would put a relative name in the temporary folder, which every user shares.
inline QString socketNameOf(const QString &path)
{
    return SocketsAreFiles && !path.isEmpty() ? QFileInfo(path).absoluteFilePath() : path;
}

inline QByteArray lineOf(const QJsonObject &message)
{
    return QJsonDocument(message).toJson(QJsonDocument::Compact) + '\n';
}

} // namespace Steward::Control
