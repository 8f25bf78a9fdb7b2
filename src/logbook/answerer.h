#pragma once

#include "logbook/recorder.h"

#include <QPromise>

#include <deque>

namespace Steward::Private {

// Answers questions about the file. It has a thread of its own, run(), so that neither a long
// answer nor a user's continuation holds up the recording. The other functions are safe on any.
class Answerer
{
public:
    using Answer = QList<LogbookEntry>;
    using Question = std::function<Answer(Store &)>;

    explicit Answerer(std::shared_ptr<Recorder> recorder) : m_recorder(std::move(recorder)) { }

    void run();
    // After close(), the answer is empty.
    QFuture<Answer> ask(Question question);
    // Has run() return once all has been answered. Questions that it does not reach soon get an
    // empty answer, as the process may be about to exit.
    void close();

private:
    const std::shared_ptr<Recorder> m_recorder;

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    std::deque<std::pair<Question, QPromise<Answer>>> m_questions;
    bool m_isClosed = false;
    SteadyTime m_answersUntil = SteadyTime::max();
};

} // namespace Steward::Private
