#pragma once

#include "services/database.h"
#include "services/redis.h"

#include <Steward/Controller>

#include <QMutex>

// The application without its windows: the services, and what a user can ask of them.
class Logger : public QObject
{
    Q_OBJECT

public:
    explicit Logger(const ServerSettings &settings);

    Steward::Error addServices(const QString &databaseFile);
    Steward::Controller &controller() { return m_controller; }
    DatabaseHandle database() const { return m_database; }

    ServerSettings settings() const;
    void setSettings(const ServerSettings &settings);

    // Steward refuses these only outside the controller's life, and logs that.
    void connectToServer() { (void)m_controller.startService("reader"); }
    void disconnectFromServer() { m_controller.stopService("reader"); }
    void restartDatabase() { (void)m_controller.restartService("database"); }

Q_SIGNALS:
    void summarized(const QList<SensorTotal> &totals);

private:
    mutable QMutex m_mutex; // Guards m_settings, which the reader's thread reads.
    ServerSettings m_settings;
    DatabaseHandle m_database;
    Steward::Controller m_controller; // Last, so that the services end before what they use.
};
