#include "logbook/answerer.h"

namespace Steward::Private {

namespace {
constexpr Duration TimeForLastAnswers{400};
}

void Answerer::run()
{
    for (;;) {
        std::unique_lock lock(m_mutex);
        m_changed.wait(lock, [this] { return m_isClosed || !m_questions.empty(); });
        if (m_questions.empty())
            return;
        auto [question, promise] = std::move(m_questions.front());
        m_questions.pop_front();
        const bool isTooLate = std::chrono::steady_clock::now() >= m_answersUntil;
        lock.unlock();

        if (isTooLate) {
            promise.addResult(Answer());
        } else if (!promise.isCanceled()) {
            m_recorder->flush();
            promise.addResult(question(m_recorder->store()));
        }
        promise.finish();
    }
}

QFuture<Answerer::Answer> Answerer::ask(Question question)
{
    QPromise<Answer> promise;
    promise.start();
    QFuture<Answer> future = promise.future();

    const std::lock_guard lock(m_mutex);
    if (m_isClosed) {
        promise.addResult(Answer());
        promise.finish();
    } else {
        m_questions.emplace_back(std::move(question), std::move(promise));
        m_changed.notify_one();
    }
    return future;
}

void Answerer::close()
{
    const std::lock_guard lock(m_mutex);
    m_isClosed = true;
    m_answersUntil = std::chrono::steady_clock::now() + TimeForLastAnswers;
    m_changed.notify_one();
}

} // namespace Steward::Private
