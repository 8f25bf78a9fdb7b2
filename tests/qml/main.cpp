#include <QLoggingCategory>
#include <QtQuickTest/quicktest.h>

class Setup : public QObject
{
    Q_OBJECT

public Q_SLOTS:
    // The failures here are staged, so Steward's own log is expected. Any other warning fails.
    void applicationAvailable() { QLoggingCategory::setFilterRules("steward.*=false"); }
};

QUICK_TEST_MAIN_WITH_SETUP(qml, Setup)
#include "main.moc"
