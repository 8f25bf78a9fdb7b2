#include "logbook/answerer.h"

namespace Steward::Private {

namespace {

constexpr Duration PatienceWithContinuation{1'000};

void fulfil(QPromise<Answerer::Answer> promise, Answerer::Answer answer)
{
    promise.addResult(std::move(answer));
    promise.finish();
}

} // namespace

Answerer::Answerer(std::shared_ptr<Recorder> recorder, std::shared_ptr<LogbookFile> file,
                   std::shared_ptr<Status> status)
    : m_recorder(std::move(recorder)),
      m_file(std::move(file)),
      m_status(std::move(status))
{
}

void Answerer::run()
{
    Platform::surviveFileSizeLimit(); // a reader replays a journal
    try {
        answerAll();
    } catch (const std::bad_alloc &) { // with no memory even for an empty answer
        close();
    }
}

void Answerer::answerAll()
{
    for (;;) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return m_isClosed || !m_questions.empty(); });
        if (m_questions.empty())
            return;
        const Question question = std::move(m_questions.front().question);
        const bool isWanted = !m_questions.front().promise.isCanceled();
        lock.unlock();

        Answer entries = isWanted ? answer(question) : Answer();

        lock.lock();
        if (m_questions.empty())
            return;
        QPromise<Answer> promise = std::move(m_questions.front().promise);
        m_questions.pop_front();
        m_deliveringSince = std::chrono::steady_clock::now();
        lock.unlock();
        fulfil(std::move(promise), std::move(entries));
        lock.lock();
        m_deliveringSince.reset();
        m_changed.notify_all();
    }
}

Answerer::Answer Answerer::answer(const Question &question) const
{
    m_recorder->flush();
    try {
        Reading reading(*m_file);
        Answer entries = question(reading);
        m_status->noteRead(reading.error());
        return entries;
    } catch (const std::exception &exception) { // memory has run out
        m_status->noteRead(Error(QString::fromUtf8(exception.what())));
        return {};
    }
}

QFuture<Answerer::Answer> Answerer::ask(Question question)
{
    QPromise<Answer> promise;
    promise.start();
    QFuture<Answer> future = promise.future();

    const std::lock_guard lock(m_mutex);
    if (m_isClosed) {
        fulfil(std::move(promise), {});
    } else {
        m_questions.push_back({std::move(question), std::move(promise)});
        m_changed.notify_one();
    }
    return future;
}

void Answerer::close()
{
    const std::lock_guard lock(m_mutex);
    m_isClosed = true;
    m_changed.notify_one();
}

void Answerer::abandonQuestions()
{
    std::unique_lock lock(m_mutex);
    std::deque<Asked> left = std::exchange(m_questions, {});
    // An answer that came at the last moment has yet to reach its continuation.
    if (m_deliveringSince) {
        m_changed.wait_until(lock, *m_deliveringSince + PatienceWithContinuation,
                             [this] { return !m_deliveringSince; });
    }
    lock.unlock();
    for (Asked &asked : left)
        fulfil(std::move(asked.promise), {});
}

} // namespace Steward::Private
