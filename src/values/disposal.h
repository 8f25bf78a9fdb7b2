#pragma once

#include <memory>
#include <vector>

namespace Steward::Private {

// Users' destructors are users' code, so they may not run under supervision's lock. While a
// Disposal is open on a thread, shareUserValue() objects that die there are kept in it instead.
class Disposal
{
public:
    using Objects = std::vector<std::shared_ptr<const void>>;

    explicit Disposal(Objects &kept);
    ~Disposal();
    Disposal(const Disposal &) = delete;
    Disposal &operator=(const Disposal &) = delete;

    static void dispose(std::shared_ptr<const void> object);

private:
    Objects *m_outer;
};

template <class T>
std::shared_ptr<const T> shareUserValue(T value)
{
    return {new T(std::move(value)),
            [](const T *object) { Disposal::dispose(std::shared_ptr<const T>(object)); }};
}

} // namespace Steward::Private
