#pragma once

#include "isolated/host/downlink.h"

#include <QStringList>

#include <condition_variable>

namespace Steward::Isolation {

// Asks a child where its Worker's thread is. Safe on any thread, and after the run.
class StackInquiry
{
public:
    explicit StackInquiry(Downlink &downlink) : m_downlink(&downlink) { }

    // Waits for seconds. Empty if the child does not answer, or has ended.
    QStringList ask();
    void answer(const QString &frames);
    void close();

private:
    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    Downlink *m_downlink; // until it is closed
    bool m_isAsked = false;
    QString m_frames;
};

} // namespace Steward::Isolation
