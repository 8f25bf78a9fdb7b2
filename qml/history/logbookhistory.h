#pragma once

#include "history/historyrows.h"
#include "history/logbookreader.h"
#include "history/selection.h"
#include "model/changequeue.h"

#include <QtCore/QPointer>
#include <QtCore/QVariant>
#include <QtQml/qqmlregistration.h>

namespace Steward::Qml {

// What the history page shows. It reads nothing while it has no logbook.
class LogbookHistory : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(
        Steward::AbstractLogbook *logbook READ logbook WRITE setLogbook NOTIFY logbookChanged)
    Q_PROPERTY(int hours READ hours WRITE setHours NOTIFY hoursChanged)
    Q_PROPERTY(Steward::Qml::HistoryRows *timelines READ timelines CONSTANT)
    Q_PROPERTY(Steward::Qml::HistoryRows *failures READ failures CONSTANT)
    Q_PROPERTY(QVariantList legend READ legend NOTIFY changed)
    Q_PROPERTY(QStringList axis READ axis NOTIFY changed)
    // The application's timeline, which has the restarts.
    Q_PROPERTY(QVariant application READ application NOTIFY changed)
    // As HistoryWords::selection() gives it, or empty.
    Q_PROPERTY(QVariant selection READ selection NOTIFY changed)
    Q_PROPERTY(bool loaded READ isLoaded NOTIFY changed)
    // Why the logbook is not recording or cannot be read, or empty.
    Q_PROPERTY(QString problem READ problem NOTIFY changed)

public:
    using QObject::QObject;

    AbstractLogbook *logbook() const { return m_logbook; }
    void setLogbook(AbstractLogbook *logbook);
    int hours() const { return m_hours; }
    void setHours(int hours);

    HistoryRows *timelines() { return &m_timelines; }
    HistoryRows *failures() { return &m_failures; }
    static QVariantList legend();
    QStringList axis() const;
    QVariant application() const;
    bool isLoaded() const { return m_shown != nullptr; }
    QString problem() const;

    QVariant selection() const;
    // Narrows the failures down to Selection::at().
    Q_INVOKABLE void select(int row, double place, double reach);
    Q_INVOKABLE void clearSelection();

Q_SIGNALS:
    void logbookChanged();
    void hoursChanged();
    void changed();

private:
    void readAfresh();
    void show(const std::shared_ptr<const HistorySummary> &historySummary);
    void replaceRows(const std::shared_ptr<const HistorySummary> &historySummary);
    void setSelection(const std::optional<Selection> &selection);
    void listFailures();

    Detail::ChangeQueue m_changes;
    QPointer<AbstractLogbook> m_logbook;
    int m_hours = 24;
    std::unique_ptr<LogbookReader> m_reader;
    std::shared_ptr<const HistorySummary> m_shown;
    std::optional<Selection> m_selection;
    QList<LogbookEntry> m_listed; // the rows of m_failures
    HistoryRows m_timelines{this};
    HistoryRows m_failures{this};
};

} // namespace Steward::Qml
