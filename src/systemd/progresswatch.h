#pragma once

#include <Steward/controller.h>

#include <QHash>
#include <QTimer>

namespace Steward::Private {

// Follows the progress that a controller's services report, and limits how often it is passed on.
// Use it on the controller's thread.
class ProgressWatch final : public QObject
{
    Q_OBJECT

public:
    ProgressWatch(const Controller &controller, QObject *parent);

Q_SIGNALS:
    // Both come at most once a second. What happens within that second is signalled at its end.
    void reported();
    void changed(); // it was reported, or cleared by the end of a start

private:
    struct Seen
    {
        quint64 reports = 0;
        bool isShown = false;
    };

    void note(const ServiceInfo &info);
    void passOn();

    QHash<quint64, Seen> m_seen; // by serial
    bool m_owesReported = false;
    bool m_owesChanged = false;
    QTimer m_pause{this};
};

} // namespace Steward::Private
