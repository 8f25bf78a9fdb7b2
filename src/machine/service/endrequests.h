#pragma once

#include "machine/group.h"

namespace Steward::Private {

// The answers that detach() and stopService() are owed for one service: the first error of its
// ending, or a timeout. A deadline is Never while dependants are still ending.
class EndRequests
{
public:
    // Returns whether it is the first. A service that is being detached stays so.
    bool detach(Instant deadline);
    void switchOff(Instant deadline);

    bool isDetaching() const { return m_isDetaching; }
    bool isAnyUnderWay() const { return m_isDetaching || m_switchOff.isOwed; }
    Instant deadline() const { return std::min(m_detach.deadline, m_switchOff.deadline); }

    void moveDeadlines(Instant deadline);
    void record(const Error &error);

    void answerSwitchOff(Group &group, ServiceId id);
    Error takeDetachResult() { return std::exchange(m_detach.result, {}); }
    // Answers those that are due by then with a Timeout. `text` has %1 for the service's name.
    void timeOut(Group &group, const ServiceInfo &service, Instant upTo, QStringView text);

private:
    struct Request
    {
        void open(Instant due);
        // Returns whether an answer was owed.
        bool close();

        Instant deadline = Never;
        Error result{};
        bool isOwed = false;
    };

    Request m_detach;
    Request m_switchOff;
    bool m_isDetaching = false;
};

} // namespace Steward::Private
