#pragma once

#include <Steward/Supervisor>

#include <QThread>
#include <QtQml/qqmlregistration.h>

#include <array>

// A thread that runs an event loop for as long as it exists.
class SharedThread : public QThread
{
public:
    SharedThread() { start(); }
    ~SharedThread() override
    {
        quit();
        wait();
    }
};

// The open accounts, each a child of one Supervisor.
class SyncClient : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("main() makes the only one")

    Q_PROPERTY(int syncCount READ syncCount NOTIFY synced)

public:
    explicit SyncClient(quint16 serverPort, QObject *parent = nullptr);

    Steward::Supervisor &supervisor() { return m_supervisor; }
    int syncCount() const { return m_syncCount; }

    // Each reports a refusal through problem().
    Q_INVOKABLE void add(const QString &name, const QString &password);
    Q_INVOKABLE void remove(const QString &name);

Q_SIGNALS:
    void synced(const QString &name);
    void problem(const QString &message);

private:
    void countSync(const QString &name);
    void report(const Steward::Error &error);

    quint16 m_serverPort;
    int m_syncCount = 0;
    std::size_t m_addedCount = 0;
    std::array<SharedThread, 3> m_threads; // Declared first, so that they outlive the accounts.
    Steward::Supervisor m_supervisor;
};
