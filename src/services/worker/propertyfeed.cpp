#include "services/worker/propertyfeed.h"

#include "api/builtin.h"
#include "services/worker/selfcontained.h"

#include <QBasicTimer>
#include <QCoreApplication>
#include <QMetaProperty>
#include <QSet>

#include <mutex>
#include <optional>

using namespace Qt::StringLiterals;

namespace Steward {

// Each side wakes the other with a bare event, and the values wait here. ThreadSanitizer can follow
// that, unlike a queued signal.
struct PropertyChannel
{
    std::mutex mutex; // guards everything below
    QObject *feed = nullptr;
    QObject *reader = nullptr;
    std::optional<QVariantMap> waiting; // if set, an event is on its way to the feed
};

// Reads a Worker's properties on its thread. It does so from the event loop and never inside a
// notify signal, where the Worker may be halfway through a change, or hold a lock.
class PropertyReader final : public QObject
{
    Q_OBJECT

public:
    PropertyReader(QObject *object, Context context, std::shared_ptr<PropertyChannel> channel);
    ~PropertyReader() override;

protected:
    void timerEvent(QTimerEvent *) override;
    // The feed has gone, or wants a reading.
    void customEvent(QEvent *) override;

private Q_SLOTS:
    void noteChange();

private:
    // The least time between two readings: 30 a second are as many as a person can follow.
    static constexpr int PauseInMilliseconds = 34;

    QVariantMap read();
    void send(QVariantMap values);

    const QPointer<QObject> m_object;
    const Context m_context;
    const std::shared_ptr<PropertyChannel> m_channel;
    QList<QMetaProperty> m_properties;
    QSet<QString> m_thrown; // the properties that have been warned of
    QBasicTimer m_timer;
    bool m_hasChanged = false;
};

PropertyReader::PropertyReader(QObject *object, Context context,
                               std::shared_ptr<PropertyChannel> channel)
    : QObject(context.scope()),
      m_object(object),
      m_context(std::move(context)),
      m_channel(std::move(channel))
{
    const QMetaMethod slot = staticMetaObject.method(staticMetaObject.indexOfSlot("noteChange()"));
    const QMetaObject *description = object->metaObject();
    for (int i = QObject::staticMetaObject.propertyCount(); i < description->propertyCount(); ++i) {
        const QMetaProperty property = description->property(i);
        if (property.isReadable() && property.hasNotifySignal()) {
            m_properties.append(property);
            connect(object, property.notifySignal(), this, slot, Qt::UniqueConnection);
        }
    }
    if (Detail::RemoteWorker *remote = Detail::remoteOf(m_context))
        remote->watchProperties(this, [this](QVariantMap values) { send(std::move(values)); });
    noteChange();

    const std::lock_guard lock(m_channel->mutex);
    m_channel->reader = this;
    if (!m_channel->feed)
        deleteLater();
}

PropertyReader::~PropertyReader()
{
    const std::lock_guard lock(m_channel->mutex);
    m_channel->reader = nullptr;
}

void PropertyReader::customEvent(QEvent *)
{
    const std::lock_guard lock(m_channel->mutex);
    if (m_channel->feed)
        noteChange();
    else
        deleteLater();
}

void PropertyReader::noteChange()
{
    if (Detail::RemoteWorker *remote = Detail::remoteOf(m_context))
        return remote->askForProperties();
    m_hasChanged = true;
    if (!m_timer.isActive())
        m_timer.start(0, this);
}

void PropertyReader::timerEvent(QTimerEvent *)
{
    if (!std::exchange(m_hasChanged, false)) {
        m_timer.stop();
        return;
    }
    const QPointer alive(this); // a getter may run an event loop
    QVariantMap values = read();
    if (alive) {
        send(std::move(values));
        m_timer.start(PauseInMilliseconds, Qt::PreciseTimer, this);
    }
}

QVariantMap PropertyReader::read()
{
    const QPointer alive(this);
    QVariantMap values;
    for (qsizetype i = 0; alive && i < m_properties.size(); ++i) {
        if (!m_object || !m_context.isRunning())
            return {};
        const QMetaProperty property = m_properties.at(i);
        const QString name = QString::fromUtf8(property.name());
        // Looking at a service must not fail it, so an exception only leaves the property out.
        try {
            if (const QVariant value = property.read(m_object); isSelfContained(value))
                values.insert(name, value);
        } catch (...) {
            if (alive && !m_thrown.contains(name)) {
                m_thrown.insert(name);
                m_context.warn(u"could not give its property '%1'"_s.arg(name),
                               Error::fromCurrentException(u"the getter"_s));
            }
        }
    }
    return values;
}

void PropertyReader::send(QVariantMap values)
{
    std::optional<QVariantMap> swapped = std::move(values); // destroyed after the unlock
    const std::lock_guard lock(m_channel->mutex);
    if (!m_channel->feed)
        return;
    m_channel->waiting.swap(swapped);
    if (!swapped)
        QCoreApplication::postEvent(m_channel->feed, new QEvent(QEvent::User));
}

PropertyFeed::PropertyFeed(Context context, std::function<void()> changed, QObject *parent)
    : QObject(parent),
      m_context(std::move(context)),
      m_changed(std::move(changed)),
      m_channel(std::make_shared<PropertyChannel>())
{
    m_channel->feed = this;
    m_hasReader = Detail::postQuietly(m_context, [channel = m_channel] {
        const Context current = Context::current();
        if (QObject *object = Detail::workerOf(current))
            new PropertyReader(object, current, channel);
    });
}

PropertyFeed::~PropertyFeed()
{
    const std::lock_guard lock(m_channel->mutex);
    m_channel->feed = nullptr;
    if (m_channel->reader)
        QCoreApplication::postEvent(m_channel->reader, new QEvent(QEvent::User));
}

void PropertyFeed::setInDoubt(bool isInDoubt)
{
    constexpr int PatienceInMilliseconds = 250;
    if (!isInDoubt) {
        m_doubt.stop();
    } else if (m_hasReader && !m_doubt.isActive()) {
        m_doubt.start(PatienceInMilliseconds, this);
        askForReading();
    }
}

void PropertyFeed::askForReading()
{
    const std::lock_guard lock(m_channel->mutex);
    if (m_channel->reader && !std::exchange(m_awaitsReading, true))
        QCoreApplication::postEvent(m_channel->reader, new QEvent(QEvent::User));
}

void PropertyFeed::timerEvent(QTimerEvent *)
{
    std::unique_lock lock(m_channel->mutex);
    const bool isOverdue = m_awaitsReading && !m_channel->waiting;
    lock.unlock();
    if (!isOverdue) {
        // If this thread was held up, the next tick could otherwise come too soon for an answer.
        m_doubt.stop();
        setInDoubt(true);
    } else if (!m_values.isEmpty()) {
        m_values.clear();
        const std::function<void()> outlivesThis = m_changed;
        outlivesThis();
    }
}

void PropertyFeed::customEvent(QEvent *)
{
    std::unique_lock lock(m_channel->mutex);
    std::optional<QVariantMap> arrived = std::exchange(m_channel->waiting, std::nullopt);
    lock.unlock();
    // The end of a run is for the service's own news to tell.
    if (!arrived || !m_context.isRunning())
        return;
    m_awaitsReading = false;
    m_values = std::move(*arrived);
    const std::function<void()> outlivesThis = m_changed;
    outlivesThis();
}

} // namespace Steward

#include "propertyfeed.moc"
