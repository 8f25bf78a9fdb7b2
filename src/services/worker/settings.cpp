#include "services/worker/settings.h"

namespace Steward::Detail {

namespace {

void apply(const Setting &setting, QObject &worker)
{
    if (const Error error = setting.applyTo(worker))
        Context::current().warn(QStringLiteral("could not take a setting"), error);
}

class PostedSetting final : public Work
{
public:
    explicit PostedSetting(std::shared_ptr<const Setting> setting)
        : Work({Kind::Setting, {}, SourceLocation::unknown()}),
          m_setting(std::move(setting))
    {
    }

    Rest invoke(QObject *worker) override
    {
        Detail::apply(*m_setting, *worker);
        return {};
    }

private:
    void send(const std::shared_ptr<Work> &, const Error &) override { }

    const std::shared_ptr<const Setting> m_setting;
};

} // namespace

// It is posted under the lock, so that the latest to be kept is also the last to be posted.
void Settings::set(CallRoute &route, std::shared_ptr<const Setting> setting)
{
    std::shared_ptr<const Setting> replaced; // a user's value, so it outlasts the lock
    const std::lock_guard lock(m_mutex);
    const auto same = std::ranges::find_if(
        m_latest, [&](const auto &earlier) { return earlier->hasSameSetter(*setting); });
    if (same != m_latest.end()) {
        replaced = std::move(*same);
        m_latest.erase(same);
    }
    m_latest.push_back(setting);
    std::ignore = submit(route, std::make_shared<PostedSetting>(std::move(setting)));
}

void Settings::applyTo(QObject &worker)
{
    std::unique_lock lock(m_mutex);
    const std::vector<std::shared_ptr<const Setting>> settings = m_latest;
    lock.unlock();
    for (const std::shared_ptr<const Setting> &setting : settings)
        Detail::apply(*setting, worker);
}

void set(const Reach &reach, std::shared_ptr<const Setting> setting)
{
    reach.settings->set(*reach.route, std::move(setting));
}

} // namespace Steward::Detail
