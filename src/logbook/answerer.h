#pragma once

#include "logbook/file/reading.h"
#include "logbook/recorder.h"

#include <QPromise>

#include <deque>
#include <optional>

namespace Steward::Private {

// Answers questions about the file. It has a thread of its own, run(), so that neither a long
// answer nor a user's continuation holds up the recording. The other functions are safe on any.
class Answerer
{
public:
    using Answer = QList<LogbookEntry>;
    using Question = std::function<Answer(Reading &)>;

    Answerer(std::shared_ptr<Recorder> recorder, std::shared_ptr<LogbookFile> file,
             std::shared_ptr<Status> status);

    void run();
    // After close(), the answer is empty.
    QFuture<Answer> ask(Question question);
    // Has run() return once all has been answered.
    void close();
    // After close(): gives an empty answer to all that are left, on the calling thread. So run()
    // calls no continuation from now on, when the process may be exiting.
    void abandonQuestions();

private:
    struct Asked
    {
        Question question;
        QPromise<Answer> promise;
    };

    void answerAll();
    Answer answer(const Question &question) const;

    const std::shared_ptr<Recorder> m_recorder;
    const std::shared_ptr<LogbookFile> m_file;
    const std::shared_ptr<Status> m_status;

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    std::deque<Asked> m_questions; // with the one in hand
    bool m_isClosed = false;
    std::optional<std::chrono::steady_clock::time_point> m_deliveringSince;
};

} // namespace Steward::Private
