#pragma once

#include <Steward/hooks.h>
#include <Steward/worker.h>

#include <QPointer>

namespace Steward {

// The Worker that stands in for a plain QObject. It owns that object, and drives it through Hooks.
class HookedWorker final : public Worker // clazy:exclude=missing-qobject-macro
{
public:
    HookedWorker(std::unique_ptr<QObject> object, std::shared_ptr<const Hooks<QObject>> hooks);
    ~HookedWorker() override;

    Error start(Context context) override;
    Error stop(QDeadlineTimer deadline) override;
    CheckResult status() override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    const QPointer<QObject> m_object;
    const std::shared_ptr<const Hooks<QObject>> m_hooks;
};

} // namespace Steward
