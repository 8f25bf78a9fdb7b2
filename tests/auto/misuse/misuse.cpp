// Each macro selects a mistake that must not compile. With none, the file must compile.

#include <Steward/Handle>

struct Pump : Steward::Worker
{
    Steward::Error start(Steward::Context) override { return {}; }
};

void use(const Steward::Handle<Pump> &handle)
{
#if defined(WORKER_FACTORY)
    Steward::workerService("pump", [] { return new Pump; });
#elif defined(HANDLE_FACTORY)
    handle.service("pump", [](int) { return std::make_unique<Pump>(); });
#elif defined(HANDLE_TYPE)
    Steward::Handle<QObject>().service("pump", [] { return std::make_unique<QObject>(); });
#elif defined(HANDLE_CALL)
    handle.call([](Pump *) {});
#elif defined(HANDLE_THEN)
    handle.call([](Pump &) {}, nullptr, [](int) {});
#else
    handle.call([](Pump &) {}, nullptr, [](const Steward::Result<void> &) {});
    Steward::workerService("pump", [] { return std::make_unique<Pump>(); });
    handle.service("pump", [] { return std::make_unique<Pump>(); });
    handle.call([](Pump &) {});
#endif
}
