#include "runtime/nesting/nesting.h"

#include "runtime/threads/realtime.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr qsizetype MostChildrenNamed = 3;

QString describeUnwell(qsizetype count, const QStringList &firstNames)
{
    if (count == 0)
        return {};
    const QString start =
        count == 1 ? u"1 child is unwell: "_s : u"%1 children are unwell: "_s.arg(count);
    const qsizetype unnamed = count - firstNames.size();
    return start + firstNames.join(u", ")
           + (unnamed > 0 ? u" and %1 more"_s.arg(unnamed) : QString());
}

} // namespace

ChildLink *Nesting::linkOf(RunId run)
{
    for (auto [link, end] = m_links.equal_range(run.service); link != end; ++link) {
        if (link->second.run() == run && !link->second.usersSupervisor())
            return &link->second;
    }
    return nullptr;
}

std::shared_ptr<Detail::GroupRef> Nesting::usersSupervisorOf(ServiceId service) const
{
    for (auto [link, end] = m_links.equal_range(service); link != end; ++link) {
        if (link->second.usersSupervisor())
            return link->second.usersSupervisor();
    }
    return nullptr;
}

void Nesting::unlink(Transaction &transaction, RunId run)
{
    for (auto [entry, end] = m_links.equal_range(run.service); entry != end;
         entry = m_links.erase(entry)) {
        ChildLink &link = entry->second;
        const std::shared_ptr<Nesting> &children = link.children();
        if (!link.usersSupervisor()) {
            link.abandon(transaction->now().real, transaction.afterUnlock());
            continue;
        }
        const GroupState state = children->m_host.state();
        if (state == GroupState::Stopped) {
            link.report(*transaction);
            keepIfStillAtWork(run.service, children);
        } else {
            std::erase_if(m_children, [&](const std::weak_ptr<Nesting> &child) {
                return !child.owner_before(children) && !children.owner_before(child);
            });
            transaction.afterUnlock().later([children] { children->leaveParent(); });
        }
        transaction.afterUnlock().later([this, service = run.service] {
            Transaction afterTheRun(m_host);
            followHealth(afterTheRun, service);
        });
    }
}

void Nesting::keepIfStillAtWork(ServiceId service, const std::shared_ptr<Nesting> &stopped)
{
    std::erase_if(m_leftBehind, [](const auto &entry) { return entry.second.expired(); });
    if (!stopped->stillAtWork().isEmpty())
        m_leftBehind.emplace(service, stopped);
}

QStringList Nesting::stillAtWork() const
{
    QStringList names;
    const SharedMachine::Access machine = m_host.lock();
    for (const ServiceId id : machine->serviceSet().unwell()) {
        if (const ServiceMachine &child = machine->service(id); child.hasRun())
            names.append(child.spec().name);
    }
    return names;
}

void Nesting::reportLeftBehind(Transaction &transaction) const
{
    for (const auto &[id, weak] : m_leftBehind) {
        const ServiceMachine *service = transaction->find(id);
        const std::shared_ptr<Nesting> stopped = service ? weak.lock() : nullptr;
        if (!stopped)
            continue;
        const QStringList names = stopped->stillAtWork();
        for (const QString &name : names) {
            transaction->addUnfinished({service->spec().name + u'/' + name,
                                        true,
                                        {Error::Kind::Timeout, u"abandoned by an earlier run"_s}});
        }
        transaction.afterUnlock().later([stopped] {}); // its last owner must hold no lock
    }
}

void Nesting::leaveParent()
{
    Transaction transaction(m_host);
    m_parent.nesting.reset();
    if (transaction->state() != GroupState::Stopped)
        m_news.leave(transaction, listServices(*transaction));
    m_news.subscribers()->cutOff();
}

void Nesting::followHealth(Transaction &transaction, ServiceId service) const
{
    qsizetype count = 0;
    QStringList names;
    for (auto [link, end] = m_links.equal_range(service); link != end; ++link) {
        const SharedMachine::Access children = link->second.children()->m_host.lock();
        count += children->unwellCount();
        for (const ServiceId id : children->serviceSet().unwell()) {
            if (names.size() == MostChildrenNamed)
                break;
            names.append(Detail::shortened(children->service(id).spec().name));
        }
    }
    for (auto [left, end] = m_leftBehind.equal_range(service); left != end; ++left) {
        const std::shared_ptr<Nesting> stopped = left->second.lock();
        const QStringList abandoned = stopped ? stopped->stillAtWork() : QStringList();
        count += abandoned.size();
        for (const QString &name : abandoned.mid(0, MostChildrenNamed - names.size()))
            names.append(Detail::shortened(name) + u" (abandoned)"_s);
        transaction.afterUnlock().later([stopped] {}); // its last owner must hold no lock
    }
    transaction->childrenChanged(service, describeUnwell(count, names));
}

void Nesting::followAllHealth(Transaction &transaction) const
{
    for (const auto &[id, link] : m_links)
        followHealth(transaction, id);
}

void Nesting::reportStuckChildren(Transaction &transaction)
{
    if (transaction->state() != GroupState::Stopping
        || transaction->now().real < transaction->abandonAt()) {
        return;
    }
    for (auto &[id, link] : m_links)
        link.report(*transaction);
}

void Nesting::tellParentOfHealth(Transaction &transaction) const
{
    if (std::shared_ptr<Nesting> parent = m_parent.nesting.lock()) {
        transaction.afterUnlock().later([parent = std::move(parent), run = m_parent.run] {
            Transaction parents(parent->m_host);
            parent->followHealth(parents, run.service);
        });
    }
}

void Nesting::tellParentOfStop(Transaction &transaction)
{
    if (std::shared_ptr<Nesting> parent = m_parent.nesting.lock()) {
        transaction.afterUnlock().later([this, parent = std::move(parent), run = m_parent.run] {
            parent->childStopped(run, *this);
        });
    }
}

QList<ServiceInfo> Nesting::listServices(const Machine &machine, const QString &path) const
{
    QList<ServiceInfo> infos = machine.services();
    for (ServiceInfo &info : infos)
        info.name.prepend(path);
    for (const auto &[id, link] : m_links) {
        const SharedMachine::Access children = link.children()->m_host.lock();
        if (children->state() != GroupState::Stopped) {
            infos += link.children()->listServices(*children,
                                                   path + machine.service(id).spec().name + u'/');
        }
    }
    return infos;
}

void Nesting::setHolder(std::weak_ptr<Nesting> holder, ServiceId service)
{
    const SharedMachine::Access lock = m_host.lock();
    m_holder = std::move(holder);
    m_heldAs = service;
}

std::shared_ptr<RunHost> Nesting::startingHost() const
{
    constexpr int DeepestNesting = 64; // Supervisors can be attached to each other
    auto [next, service] =
        m_host.read([this](const Machine &) { return std::pair(m_holder, m_heldAs); });
    for (int depth = 0; depth < DeepestNesting; ++depth) {
        const std::shared_ptr<Nesting> holder = next.lock();
        if (!holder)
            break;
        const SharedMachine::Access machine = holder->m_host.lock();
        const ServiceMachine *held = machine->find(service);
        const CallAvailability availability =
            held ? held->view().callAvailability() : CallAvailability::None;
        if (availability == CallAvailability::None)
            break;
        if (availability != CallAvailability::NotStarted)
            return {holder, &holder->m_host};
        next = holder->m_holder;
        service = holder->m_heldAs;
    }
    return nullptr;
}

// The time may be up already, so the queues report their work before the Outcome is made.
void Nesting::stopServices(Instant stopBy, Instant abandonAt)
{
    Transaction transaction(m_host);
    transaction->drain();
    transaction.applyEffects();
    transaction->stopServices(stopBy, abandonAt);
}

Nesting::Parent Nesting::asParent(const Run &run)
{
    const SharedMachine::Access lock = m_host.lock();
    return {shared(), run.id(), m_parent.path + run.name() + u'/'};
}

void Nesting::adopt(Run &run, const std::shared_ptr<Nesting> &children,
                    const std::shared_ptr<Detail::GroupRef> &usersSupervisor)
{
    {
        Transaction transaction(m_host);
        if (run.hasEnded())
            return transaction.afterUnlock().later([children] { children->leaveParent(); });
        std::erase_if(m_children, std::mem_fn(&std::weak_ptr<Nesting>::expired));
        m_children.push_back(children);
        const ChildLink &link = m_links
                                    .emplace(run.id().service, ChildLink(run.id(), run.name(),
                                                                         children, usersSupervisor))
                                    ->second;

        // The link catches up on what has happened meanwhile.
        if (usersSupervisor)
            transaction->deliver(run.id(), &ServiceMachine::supervisorCameOrWent);
        if (!usersSupervisor && run.cancellation().drainToken().hasFired())
            link.drain(transaction.afterUnlock());
        if (!usersSupervisor && run.isAbandoned())
            link.abandon(transaction->now().real, transaction.afterUnlock());
        followHealth(transaction, run.id().service);
    }
    if (children->m_host.state() == GroupState::Stopped)
        childStopped(run.id(), *children);
}

void Nesting::childStopped(RunId run, const Nesting &child)
{
    Transaction transaction(m_host);
    for (auto [link, end] = m_links.equal_range(run.service); link != end; ++link) {
        if (link->second.children().get() != &child)
            continue;
        link->second.stopped(*transaction, transaction.afterUnlock());
        if (link->second.usersSupervisor()) {
            keepIfStillAtWork(run.service, link->second.children());
            m_links.erase(link);
            transaction->deliver(run, &ServiceMachine::supervisorCameOrWent);
            followHealth(transaction, run.service);
        }
        return;
    }
}

void Nesting::stopChildren(Run &run, QDeadlineTimer deadline)
{
    std::shared_ptr<Nesting> children;
    QFuture<Error> stopped;
    Instant abandonAt;
    {
        const Transaction transaction(m_host);
        ChildLink *link = linkOf(run.id());
        if (!link)
            return;
        children = link->children();
        stopped = link->awaitStop();
        abandonAt = transaction->clock().toReal(link->abandonAt());
    }

    run.context().stoppedWhen(stopped);
    children->stopServices(toInstant(deadline), abandonAt);
    if (children->m_host.state() == GroupState::Stopped)
        childrenStopped(run.id());
}

void Nesting::childrenStopped(RunId run)
{
    Transaction transaction(m_host);
    if (ChildLink *link = linkOf(run))
        link->stopped(*transaction, transaction.afterUnlock());
}

std::vector<std::shared_ptr<Nesting>> Nesting::children() const
{
    std::vector<std::shared_ptr<Nesting>> children;
    const SharedMachine::Access lock = m_host.lock();
    for (const std::weak_ptr<Nesting> &weak : m_children) {
        if (std::shared_ptr<Nesting> child = weak.lock())
            children.push_back(std::move(child));
    }
    return children;
}

bool Nesting::isPartOf(const RunHost &other) const
{
    if (&m_host == &other)
        return true;
    const std::shared_ptr<Nesting> parent =
        m_host.read([this](const Machine &) { return m_parent.nesting.lock(); });
    return parent && parent->isPartOf(other);
}

QList<UnfinishedService> Nesting::unfinished() const
{
    const SharedMachine::Access machine = m_host.lock();
    QList<UnfinishedService> unfinished = machine->unfinished();
    if (machine->state() != GroupState::Stopped) {
        for (const auto &[id, link] : m_links)
            link.addUnreported(unfinished);
    }
    return unfinished;
}

} // namespace Steward::Private
