#include "api/groupref.h"

#include "api/servicegroup_p.h"
#include "runtime/run/rundriver.h"
#include "values/servicekind_p.h"

namespace Steward {

namespace {

// Reads the record of a service, under the engine's lock.
template <class Reader>
auto readRecord(const Detail::GroupRef &groupRef, Private::ServiceId service, const Reader &reader)
{
    std::invoke_result_t<Reader, const Private::ServiceRecord &, const Private::Nesting &> result{};
    groupRef.use([&](const ServiceGroup &group) {
        Private::Engine &engine = *ServiceGroupPrivate::of(group).engine;
        engine.inspect([&](const auto &, Private::ServiceTable &services, const auto &) {
            const auto *record = services.contains(service) ? &services[service] : nullptr;
            if (record && record->definition)
                result = reader(*record, engine.nesting());
        });
    });
    return result;
}

} // namespace

std::shared_ptr<Detail::GroupRef> Detail::GroupRef::of(const ServiceGroup *group)
{
    return group ? ServiceGroupPrivate::of(*group).groupRef : nullptr;
}

void Detail::GroupRef::release()
{
    const std::lock_guard lock(m_mutex);
    m_group = nullptr;
}

ServiceGroup *Detail::GroupRef::group() const
{
    const std::lock_guard lock(m_mutex);
    return m_group;
}

bool Detail::GroupRef::use(const std::function<void(ServiceGroup &)> &function) const
{
    const std::lock_guard lock(m_mutex);
    if (!m_group)
        return false;
    function(*m_group);
    return true;
}

std::shared_ptr<Detail::GroupRef> Detail::GroupRef::supervisorOf(quint64 serial) const
{
    return readRecord(
        *this, serial,
        [serial](const Private::ServiceRecord &record, const Private::Nesting &nesting) {
            const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(record.definition.get());
            return builtIn && builtIn->supervisor ? builtIn->supervisor
                                                  : nesting.usersSupervisorOf(serial);
        });
}

Context Detail::GroupRef::contextOf(quint64 serial) const
{
    return readRecord(
        *this, serial, [](const Private::ServiceRecord &record, const Private::Nesting &) {
            return record.driver && record.definition->kind ? record.driver->run().context()
                                                            : Context();
        });
}

void Detail::GroupRef::callBeforeStart(std::weak_ptr<const std::function<void()>> function) const
{
    use([&](const ServiceGroup &group) {
        ServiceGroupPrivate::of(group).engine->callBeforeStart(std::move(function));
    });
}

} // namespace Steward
