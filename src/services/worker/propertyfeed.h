#pragma once

#include <Steward/context.h>

#include <QBasicTimer>
#include <QVariantMap>

namespace Steward {

struct PropertyChannel;

// Brings the notifying properties of one run's Worker to the thread that this object lives on.
//
// It puts a reader in the run's scope, and takes it away again, so a Worker that nobody watches
// pays nothing. Either side may be destroyed first.
class STEWARD_CORE_EXPORT PropertyFeed final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    // `changed` is called from the event loop, and may delete the feed.
    PropertyFeed(Context context, std::function<void()> changed, QObject *parent);
    ~PropertyFeed() override;

    // Whether the run was running when the feed was made, and still is.
    bool isLive() const { return m_hasReader && m_context.isRunning(); }
    // Whether the run was running when the feed was made, and no longer is.
    bool hasEnded() const { return m_hasReader && !m_context.isRunning(); }
    // A Worker that is in doubt is asked for readings, to find out whether it still answers.
    void setInDoubt(bool isInDoubt);
    void askForReading();
    // The latest values that have arrived. Empty while a reading that was asked for is overdue.
    const QVariantMap &values() const { return m_values; }

protected:
    void customEvent(QEvent *) override;
    void timerEvent(QTimerEvent *) override;

private:
    const Context m_context;
    const std::function<void()> m_changed;
    const std::shared_ptr<PropertyChannel> m_channel;
    bool m_hasReader = false;
    bool m_awaitsReading = false;
    QBasicTimer m_doubt;
    QVariantMap m_values;
};

} // namespace Steward
