#pragma once

#include "runtime/engine/engine.h"

namespace Steward::Private {

// What each of the machine's effects means for the parts of the engine.
class Effects
{
public:
    Effects(Engine &engine, Transaction &transaction);

    void operator()(const Do::Install &effect) const;
    void operator()(const Do::Discard &effect) const;
    void operator()(const Do::Launch &effect) const;
    void operator()(const Do::Admit &effect) const;
    void operator()(const Do::Drain &effect) const;
    void operator()(const Do::Leave &effect) const;
    void operator()(const Do::Cancel &effect) const;
    void operator()(const Do::Stop &effect) const;
    void operator()(const Do::CleanUp &effect) const;
    void operator()(const Do::Poll &effect) const;
    void operator()(const Do::SteerWork &effect) const;
    void operator()(const Do::DropWork &effect) const;
    void operator()(const Do::EndThread &effect) const;
    void operator()(const Do::Abandon &effect) const;
    void operator()(const Do::RunCheck &effect) const;
    void operator()(const Do::CancelCheck &effect) const;

    void operator()(Tell::Added &news) const;
    void operator()(Tell::Changed &news) const;
    void operator()(Tell::Failed &news) const;
    void operator()(const Tell::Trouble &news) const;
    void operator()(const Tell::Warning &news) const;
    void operator()(const Tell::Hung &news) const;
    void operator()(const Tell::CheckHung &news) const;
    void operator()(const Tell::AvailabilityChanged &news) const;
    void operator()(const Tell::Detached &news) const;
    void operator()(const Tell::SwitchedOff &news) const;
    void operator()(Tell::Removed &news) const;
    void operator()(const Tell::StateChanged &news) const;
    void operator()(const Tell::CheckChanged &news) const;
    void operator()(const Tell::HealthChanged &news) const;
    void operator()(const Tell::HealthAtStop &news) const;
    void operator()(const Tell::Refreshed &news) const;
    void operator()(Tell::Stopped &news) const;

private:
    void logHealth(const ServiceInfo &info, ServiceRecord &record) const;
    void trace(News::Hang hang, ThreadWatch::Subject subject) const;
    void close(ServiceRecord &record) const;
    RunDriver &driverOf(RunId run) const;
    void notify(Notice notice) const { m_engine.m_news.notify(m_transaction, std::move(notice)); }
    template <class T>
    void publish(const T &what, FeedSubscribers::Reach reach) const
    {
        m_engine.m_news.publish(m_transaction, what, reach);
    }
    void markOutstanding(ServiceId id, Instant expectedBy) const;
    Instant now() const { return m_machine.now().real; }

    Transaction &m_transaction;
    Engine &m_engine;
    const Machine &m_machine;
    ServiceTable &m_services;
    AfterUnlock &m_afterUnlock;
};

} // namespace Steward::Private
