#include "syncclient.h"

#include "account.h"

#include <Steward/Handle>

#include <QFutureWatcher>

using namespace std::chrono_literals;

SyncClient::SyncClient(quint16 serverPort, QObject *parent)
    : QObject(parent),
      m_serverPort(serverPort)
{
}

void SyncClient::add(const QString &name, const QString &password)
{
    const Steward::Handle<Account> account;
    account.connect(&Account::synced, this, &SyncClient::countSync);
    auto service = account.service(name, [name, password, port = m_serverPort] {
        return std::make_unique<Account>(name, password, port);
    });
    service.thread = &m_threads.at(m_addedCount++ % m_threads.size());
    service.startTimeout = 10s;
    service.restartPolicy = {
        .maxRestarts = Steward::RestartPolicy::Unlimited, .initialBackoff = 500ms, .jitter = 0.2};
    report(m_supervisor.attach(service));
}

void SyncClient::remove(const QString &name)
{
    // Unlike then(this, ...) in Qt 6.4, a watcher is safe if this object is destroyed first.
    auto *watcher = new QFutureWatcher<Steward::Error>(this);
    connect(watcher, &QFutureWatcherBase::finished, this, [this, watcher] {
        report(watcher->result());
        watcher->deleteLater();
    });
    watcher->setFuture(m_supervisor.detach(name));
}

void SyncClient::countSync(const QString &name)
{
    ++m_syncCount;
    Q_EMIT synced(name);
}

void SyncClient::report(const Steward::Error &error)
{
    if (error)
        Q_EMIT problem(error.message());
}
