#include "runtime/engine/callroute.h"

#include "runtime/engine/calls.h"
#include "runtime/run/run.h"
#include "runtime/threads/realtime.h"

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using namespace Private;
using Kind = Error::Kind;

void CallRoute::link(std::weak_ptr<Engine> engine, ServiceId service)
{
    const Engine *address = engine.lock().get();
    const std::lock_guard lock(m_mutex);
    Links links = *m_links;
    std::erase_if(links, [](const Link &link) { return link.engine.expired(); });
    links.push_back({std::move(engine), address, service});
    m_links = std::make_shared<Links>(std::move(links));
}

void CallRoute::unlink(const Engine *engine, ServiceId service)
{
    const std::lock_guard lock(m_mutex);
    Links links = *m_links;
    std::erase_if(
        links, [&](const Link &link) { return link.address == engine && link.service == service; });
    m_links = std::make_shared<Links>(std::move(links));
}

Error CallRoute::claim(const std::shared_ptr<Run> &run)
{
    std::shared_ptr<Run> user; // may be the last owner, so it must outlast the lock
    const std::lock_guard lock(m_mutex);
    user = m_user.lock();
    if (user && !user->scope().isClosing() && !user->isAbandoned()) {
        return {Kind::InvalidConfiguration,
                u"this Handle already serves '%1'; make one for each service"_s.arg(user->name())};
    }
    m_user = run;
    return {};
}

void CallRoute::submit(const std::shared_ptr<Request> &request, Duration timeout)
{
    if (const Error refusal = offer(request, timeout))
        refuse(*request, refusal);
}

Error CallRoute::offer(const std::shared_ptr<Request> &request, Duration timeout)
{
    if (timeout <= Duration::zero()) {
        return {Kind::Unavailable,
                u"the call was not made"_s,
                {Kind::InvalidConfiguration, u"timeout must be positive"_s}};
    }
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<const Links> links = m_links;
    lock.unlock();

    // A service that is running goes before one whose run is only on its way.
    Error refusal;
    for (const bool mayWait : {false, true}) {
        if (!mayWait && links->size() == 1)
            continue;
        for (const Link &link : *links) {
            const std::shared_ptr<Engine> engine = link.engine.lock();
            if (engine && !(refusal = submitCall(*engine, link.service, request, timeout, mayWait)))
                return {};
        }
    }
    return refusal
               ? refusal
               : Error(Kind::Unavailable, u"no Worker is running: the Handle's service is in no "
                                          u"Controller or Supervisor"_s);
}

void CallRoute::refuse(Request &request, const Error &why)
{
    std::unique_lock lock(m_mutex);
    const std::optional<QString> remark = m_logShare.admit(realNow());
    lock.unlock();
    if (remark) {
        qCWarning(lcService).nospace()
            << "A call never ran: " << shortened(why.message()) << qUtf8Printable(*remark);
    }
    request.giveUp(why);
}

std::shared_ptr<CallRoute> makeCallRoute()
{
    return std::make_shared<CallRoute>();
}

void submit(CallRoute &route, const std::shared_ptr<Request> &request, Duration timeout)
{
    route.submit(request, timeout);
}

} // namespace Steward::Detail
