#pragma once

#include "history/historysummary.h"

#include <Steward/AbstractLogbook>

#include <QtCore/QElapsedTimer>
#include <QtCore/QTimer>

#include <memory>

namespace Steward::Qml {

// Reads the latest hours of a logbook, and again whenever they change, until it is destroyed. Its
// own thread neither waits for the entries nor looks at them.
class LogbookReader : public QObject
{
    Q_OBJECT

public:
    // Destroy the reader no later than the logbook.
    LogbookReader(const AbstractLogbook *logbook, int hours);

Q_SIGNALS:
    void read(const std::shared_ptr<const Steward::Qml::HistorySummary> &historySummary);

private:
    using Entries = QFuture<QList<LogbookEntry>>;

    void noteChange();
    void ask();
    void digest(Entries state, Entries entries, Period period, bool isRecording);
    void rest();

    const AbstractLogbook *m_logbook;
    int m_hours;
    bool m_isBusy = false; // reading, or resting after that
    bool m_isStale = false;
    QElapsedTimer m_sinceAsked;
    QTimer m_passingTime;
};

} // namespace Steward::Qml
