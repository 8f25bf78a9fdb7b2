#pragma once

#include <QByteArray>
#include <QObject>

// The far end of a serial cable: a pseudo-terminal, behind a link whose name does not change.
class SimulatedScanner : public QObject
{
    Q_OBJECT

public:
    // It begins unplugged.
    explicit SimulatedScanner(QString portName, QObject *parent = nullptr);
    ~SimulatedScanner() override;

    QString portName() const { return m_portName; }

    bool isPlugged() const { return m_terminal != -1; }
    // Unplugging closes the pseudo-terminal, and plugging in opens a new one.
    void setPlugged(bool plugged);

    // Does nothing while unplugged, or while the line is too full to take it.
    void scan(const QString &barcode);

Q_SIGNALS:
    void pluggedChanged();

private:
    bool openTerminal();
    void closeTerminal();

    QString m_portName;
    int m_terminal = -1;
    QByteArray m_unsent;
};
