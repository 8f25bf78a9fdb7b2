#include "services/worker/settings.h"

namespace Steward::Detail {

namespace {

class PostedSetting final : public Work
{
public:
    PostedSetting(std::shared_ptr<Settings> settings, std::shared_ptr<const Setting> setting)
        : Work({Kind::Setting, {}, SourceLocation::unknown()}),
          m_settings(std::move(settings)),
          m_setting(std::move(setting))
    {
    }

    Rest invoke(QObject *worker) override
    {
        m_settings->apply(m_setting, *worker);
        return {};
    }

    const Request *request() const override { return m_setting->request(); }

private:
    void send(const std::shared_ptr<Work> &, const Error &) override { }

    const std::shared_ptr<Settings> m_settings;
    const std::shared_ptr<const Setting> m_setting;
};

} // namespace

std::shared_ptr<const Setting> Settings::put(List &list, std::shared_ptr<const Setting> setting)
{
    std::shared_ptr<const Setting> replaced;
    const auto same = std::ranges::find_if(
        list, [&](const auto &earlier) { return earlier->hasSameSetter(*setting); });
    if (same != list.end()) {
        replaced = std::move(*same);
        list.erase(same);
    }
    list.push_back(std::move(setting));
    return replaced;
}

// It is posted under the lock, so that the latest to be kept is also the last to be posted.
void Settings::set(CallRoute &route, std::shared_ptr<const Setting> setting)
{
    std::shared_ptr<const Setting> replaced; // a user's value, so it outlasts the lock
    const std::lock_guard lock(m_mutex);
    replaced = put(m_latest, setting);
    std::ignore =
        submit(route, std::make_shared<PostedSetting>(shared_from_this(), std::move(setting)));
}

void Settings::applyTo(QObject &worker)
{
    std::unique_lock lock(m_mutex);
    const List earlier = std::exchange(m_applied, {});
    const List settings = m_latest;
    lock.unlock();
    for (const std::shared_ptr<const Setting> &setting : settings)
        apply(setting, worker);
}

// A post that has waited for this Worker may bring the very value that it began with.
void Settings::apply(const std::shared_ptr<const Setting> &setting, QObject &worker)
{
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<const Setting> replaced = put(m_applied, setting);
    lock.unlock();
    if (const Error error = replaced == setting ? Error() : setting->applyTo(worker))
        Context::current().warn(QStringLiteral("could not take a setting"), error);
}

void set(const Reach &reach, std::shared_ptr<const Setting> setting)
{
    reach.settings->set(*reach.route, std::move(setting));
}

} // namespace Steward::Detail
