#include "api/inspection.h"

#include "api/servicegroup_p.h"
#include "runtime/run/rundriver.h"

namespace Steward::Detail {

using namespace Private;

namespace {

std::shared_ptr<Engine> engineOf(const GroupRef &groupRef)
{
    std::shared_ptr<Engine> engine;
    groupRef.use(
        [&](const ServiceGroup &group) { engine = ServiceGroupPrivate::of(group).engine; });
    return engine;
}

struct SeenThread
{
    QString service;
    Occupation occupation;
    ThreadWatch::Subject subject;
};

void listThreads(Engine &engine, QList<SeenThread> &threads)
{
    engine.inspect([&](const Machine &machine, ServiceTable &records, const Waiters &) {
        for (const auto &[id, service] : machine.serviceSet()) {
            const RunDriver *driver = records[id].driver.get();
            if (!driver || !driver->mailbox())
                continue;
            const ThreadWatch &watch = driver->mailbox()->watch();
            threads.append({engine.nesting().parent().path + service.spec().name,
                            watch.occupation(), watch.subject()});
        }
    });
    for (const std::shared_ptr<Nesting> &child : engine.nesting().children())
        listThreads(Engine::of(child->host()), threads);
}

} // namespace

void setStackTracer(const GroupRef &group, StackTracer tracer)
{
    if (const std::shared_ptr<Engine> engine = engineOf(group))
        engine->setStackTracer(std::move(tracer));
}

QList<ThreadReport> inspectThreads(const GroupRef &group)
{
    const std::shared_ptr<Engine> engine = engineOf(group);
    if (!engine)
        return {};
    QList<SeenThread> threads{{{}, {}, {Platform::mainThreadId()}}};
    listThreads(*engine, threads);
    for (const SeenThread &thread : std::as_const(threads).sliced(1)) {
        const Platform::ThreadId id = thread.subject.thread;
        if (id != 0 && id == threads[0].subject.thread && !thread.occupation.what.isEmpty())
            threads[0].occupation = thread.occupation;
    }

    const StackTracer tracer = engine->stackTracer();
    QList<ThreadReport> reports;
    for (const auto &[service, occupation, subject] : std::as_const(threads)) {
        ThreadReport &report = reports.emplace_back();
        report.service = service;
        if (!occupation.what.isEmpty())
            report.activity = occupation.whatAndHowLong();
        if (tracer && subject)
            report.stack = std::bind_front(&ThreadWatch::Subject::stack, subject, tracer);
    }
    return reports;
}

void noteRequest(const GroupRef &group, const QString &service, const QString &message)
{
    const std::shared_ptr<Engine> engine = engineOf(group);
    if (!engine)
        return;
    const News::Request request{service, message};
    Log::prepare();
    Transaction transaction(*engine);
    engine->log().note(request);
    engine->news().publish(transaction, request, NewsDesk::Reach::All);
}

} // namespace Steward::Detail
