#pragma once

#include <Steward/error.h>

#include <QLocalServer>
#include <QTimer>

namespace Steward::Control {

// Claims a socket's name, and keeps listening there.
class Listener final : public QLocalServer // clazy:exclude=missing-qobject-macro
{
public:
    explicit Listener(QString name) : m_name(std::move(name)) { }

    Error open();

private:
    Error claim();

    const QString m_name;
    QTimer m_retry;
};

} // namespace Steward::Control
