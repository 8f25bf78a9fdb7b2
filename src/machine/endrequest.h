#pragma once

#include "machine/time.h"

#include <Steward/error.h>

namespace Steward::Private {

// The answer that detach() or stopService() is owed: the first error of the ending, or a timeout.
class EndRequest
{
public:
    // An answer is owed from now on. Its deadline may be Never while dependants are still ending.
    void open(Instant deadline)
    {
        if (!std::exchange(m_isOpen, true))
            m_deadline = deadline;
    }
    // Returns whether an answer was owed.
    bool close()
    {
        m_deadline = Never;
        return std::exchange(m_isOpen, false);
    }
    bool isOpen() const { return m_isOpen; }

    Instant deadline() const { return m_deadline; }
    void moveDeadline(Instant deadline) { m_deadline = m_isOpen ? deadline : Never; }

    void record(const Error &error) { m_result = m_result ? m_result : error; }
    Error takeResult() { return std::exchange(m_result, {}); }

private:
    Instant m_deadline = Never;
    Error m_result;
    bool m_isOpen = false;
};

} // namespace Steward::Private
