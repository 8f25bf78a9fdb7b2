#pragma once

#include <Steward/Controller>

#include <QHash>

class Bus;

// Prints each transition and each accepted sale.
class Narrator : public QObject
{
    Q_OBJECT

public:
    Narrator(const Steward::Controller *controller, const Bus *bus, QObject *parent = nullptr);

    void announce(const QString &what);

Q_SIGNALS:
    void transition(const QString &line);

private:
    void serviceChanged(const Steward::ServiceInfo &info);

    QHash<QString, Steward::ServiceState> m_states;
};
