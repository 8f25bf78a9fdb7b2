#include "machine/service/endrequests.h"

namespace Steward::Private {

void EndRequests::Request::open(Instant due)
{
    if (!std::exchange(isOwed, true))
        deadline = due;
}

bool EndRequests::Request::close()
{
    deadline = Never;
    return std::exchange(isOwed, false);
}

bool EndRequests::detach(Instant deadline)
{
    m_detach.open(deadline);
    return !std::exchange(m_isDetaching, true);
}

void EndRequests::switchOff(Instant deadline)
{
    if (!m_switchOff.isOwed)
        m_switchOff = {};
    m_switchOff.open(deadline);
}

void EndRequests::moveDeadlines(Instant deadline)
{
    for (Request *request : {&m_detach, &m_switchOff}) {
        if (request->isOwed)
            request->deadline = deadline;
    }
}

void EndRequests::record(const Error &error)
{
    if (m_isDetaching && !m_detach.result)
        m_detach.result = error;
    if (m_switchOff.isOwed && !m_switchOff.result)
        m_switchOff.result = error;
}

void EndRequests::answerSwitchOff(Group &group, ServiceId id)
{
    if (m_switchOff.close())
        group.add(Tell::SwitchedOff{id, std::exchange(m_switchOff.result, {})});
}

void EndRequests::timeOut(Group &group, const ServiceInfo &service, Instant upTo, QStringView text)
{
    const auto timeout = [&] { return Error(Error::Kind::Timeout, text.arg(service.name)); };
    if (m_detach.deadline <= upTo && m_detach.close())
        group.add(Tell::Detached{service.serial, timeout()});
    if (m_switchOff.deadline <= upTo && m_switchOff.close())
        group.add(Tell::SwitchedOff{service.serial, timeout()});
}

} // namespace Steward::Private
