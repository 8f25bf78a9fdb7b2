#include "api/inspection.h"
#include "control/replies/commands.h"
#include "control/replies/stackreader.h"
#include "control/replies/target.h"

#include <QJsonArray>

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

// Tells of each thread as soon as its stack has been read.
class Stacks final : public Reply
{
public:
    Stacks(QList<Detail::ThreadReport> threads, StackReader &reader)
        : m_threads(std::move(threads)),
          m_reader(reader)
    {
    }

    Messages next() override
    {
        Messages messages;
        for (; !m_threads.isEmpty(); m_threads.removeFirst()) {
            const Detail::ThreadReport &thread = m_threads.constFirst();
            QJsonObject message{{u"type"_s, u"thread"_s},
                                {u"name"_s, thread.service},
                                {u"activity"_s, thread.activity}};
            if (thread.stack) {
                const std::optional<QStringList> frames = framesOf(thread);
                if (!frames)
                    return messages;
                message[u"stack"] = QJsonArray::fromStringList(*frames);
            }
            messages.append(message);
        }
        return messages << ending();
    }

private:
    std::optional<QStringList> framesOf(const Detail::ThreadReport &thread)
    {
        if (!m_pending)
            m_pending = m_reader.tryRead(thread.stack);
        std::optional<QStringList> frames = m_pending ? m_pending() : std::nullopt;
        if (frames)
            m_pending = nullptr;
        return frames;
    }

    QList<Detail::ThreadReport> m_threads; // those not yet told of
    StackReader &m_reader;
    StackReader::Pending m_pending; // for the first of them
};

} // namespace

std::unique_ptr<Reply> replyToStacks(const Group &controller, const QString &name,
                                     StackReader &reader)
{
    QList<Detail::ThreadReport> threads = Detail::inspectThreads(*controller);
    if (!name.isEmpty()) {
        threads.removeIf([&](const Detail::ThreadReport &thread) {
            return thread.service != name && !thread.service.startsWith(name + u'/');
        });
        if (threads.isEmpty()) {
            return findTarget(controller, name)
                       ? refusal(u"it has no thread, as it is not running"_s)
                       : noSuchService(name);
        }
    }
    return std::make_unique<Stacks>(std::move(threads), reader);
}

} // namespace Steward::Control
