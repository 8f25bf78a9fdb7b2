#pragma once

// Services that misbehave at random, and the books that are kept on them.

#include "services.h"

#include <Steward/Generational>
#include <Steward/Handle>
#include <Steward/Supervisor>
#include <Steward/Task>

#include <QTimer>

#include <array>
#include <shared_mutex>

namespace Testing {

/// A seeded sequence that any thread may draw from.
class Dice
{
public:
    explicit Dice(quint64 seed) : m_seed(seed) { }

    int below(int bound)
    {
        // Relaxed, so that a throw orders nothing that ThreadSanitizer should find unordered.
        const quint64 count = m_throws.fetch_add(1, std::memory_order_relaxed);
        return int(qHash(qHash(m_seed) + count) % std::size_t(bound));
    }
    bool oneIn(int chances) { return below(chances) == 0; }
    Duration upTo(Duration longest) { return Duration(1 + below(int(longest.count()))); }

private:
    const quint64 m_seed;
    std::atomic<quint64> m_throws = 0;
};

/// A Controller or Supervisor that its owner may destroy while other threads have a use for it.
template <class T>
class Guarded
{
public:
    template <class Options>
    T &create(const Options &options)
    {
        const std::unique_lock lock(m_mutex);
        m_object = std::make_unique<T>(options);
        return *m_object;
    }

    void destroy()
    {
        std::unique_lock lock(m_mutex);
        const std::unique_ptr<T> doomed = std::move(m_object);
        lock.unlock();
    }

    /// \a function must deliver no events.
    template <class F>
    void use(F function)
    {
        const std::shared_lock lock(m_mutex);
        if (m_object)
            function(*m_object);
    }

    /// On the owner's thread.
    T *get() const { return m_object.get(); }

private:
    std::shared_mutex m_mutex;
    std::unique_ptr<T> m_object;
};

/// One piece of work in the ledger.
struct Piece
{
    // Its maker writes these, before it enters the ledger.
    QString service;
    std::optional<QFuture<Result<void>>> answer; ///< Of a call.
    std::optional<bool> isAccepted; ///< Of other work. A spawn does not always show it.
    bool isCancelled = false;
    bool isMadeInShutdown = false;
    std::optional<int> lastRunAllowed; ///< For work that never passes to a later run.

    std::atomic<int> begins = 0;
    std::atomic<int> run = 0;
    std::atomic<bool> hasFinished = false;
};

/// All that the threads of one lifecycle share. Every callback holds it, so its end shows that
/// Steward has let go of them all.
class Chaos : public std::enable_shared_from_this<Chaos>
{
public:
    static constexpr int MostServices = 4;
    static constexpr int MostChildren = 3;

    /// What is still to be checked when the lifecycle is over.
    struct Books
    {
        std::vector<std::shared_ptr<const Piece>> ledger;
        std::vector<QFuture<void>> futures;
    };

    Chaos(quint64 seed, QThread *sharedThread, QTimer &onGui, Log faults, Shared<Books> books);

    /// The controller's services come first, and then the supervisor's children.
    Service service(int index);
    HealthCheck check(const QString &name);
    /// Makes one random request, from any thread.
    void meddle();
    /// Whether all that is switched on, may restart and is not blocked has come to run.
    static bool hasRecovered(const ServiceGroup &group);
    void require(bool condition, const char *promise) const;
    void expectToFinish(const QFuture<void> &future) const;

    Dice dice;
    /// No deadline is reached: hangs end before the shutdown, and nothing may be abandoned.
    const bool isPatient = dice.oneIn(3);
    const bool mayHang = dice.oneIn(3);
    const bool mayBlockOnGui = dice.oneIn(2);
    const bool hasGraph = dice.oneIn(2);
    std::atomic<bool> isCalm = false; ///< Faults and requests have ceased.
    const Gate hang;
    Guarded<Controller> controller;
    Guarded<Supervisor> supervisor;

private:
    class Unruly;
    class Dreamer;
    class Looper;
    struct Resource;

    // The books on one name, which no two runs may share.
    struct Seat
    {
        std::atomic<int> runs = 0;
        std::atomic<int> runsBegun = 0;
        std::atomic<int> callbacks = 0;
        std::atomic<int> stopsOwed = 0;
        std::atomic<bool> mayGoUnstopped = false;
        std::atomic<int> stopsBegun = 0;
        std::atomic<bool> outlastsDependants = false; // it neither completes nor loses its thread
        std::atomic<bool> hasHadWorker = false;
        std::atomic<bool> hasRunCallback = false;
        std::mutex attaching;
        std::mutex calling;
        int callsMade = 0; // calling
        std::atomic<int> latestCallRun = 0;
        Handle<Worker> handle;
        Shared<std::weak_ptr<Generational<Resource>>> generational;
        Shared<Context> context;
    };

    Error misbehave();
    Service plainService(Seat &seat, const QString &name);
    Service taskService(Seat &seat, const QString &name);
    Service runService(const QString &name);
    Service generationalService(Seat &seat, const QString &name);
    Service adoptedObject(const QString &name);
    Service adoptedThread(const QString &name);
    Service audited(Seat &seat, Service service);
    Service dependant(int index, Service service);
    template <class F>
    void useOwnerOf(int index, F function);
    std::shared_ptr<Piece> newPiece(int index);
    void record(std::shared_ptr<const Piece> piece) const;
    Error perform(Piece &piece, const Seat &seat);
    static Task<Error> finishLater(std::shared_ptr<Chaos> chaos, std::shared_ptr<Piece> piece,
                                   Duration delay, Error error);
    static Task<> spawned(std::shared_ptr<Chaos> chaos, std::shared_ptr<Piece> piece,
                          const Seat *seat);
    template <class F>
    void send(Seat &seat, Piece &piece, F function);
    void giveToWorker(int index);
    void giveToRun(int index);
    void attach(int child, bool detachesFirst);
    void lease(Seat &seat);

    QThread *const m_sharedThread;
    QTimer &m_onGui;
    const Log m_faults;
    const Shared<Books> m_books;
    std::array<Seat, MostServices + MostChildren> m_seats;
};

} // namespace Testing
