#pragma once

#include <Steward/detail/isolated.h>

namespace Steward::Isolation {

// What a host and its child know of the program that they both are. It is complete when main()
// calls serveIsolated(), and then never changes, so it is safe on any thread.
class Program
{
public:
    // The first argument of a child. The link, the build and the service's name follow.
    static constexpr std::string_view ChildFlag = "--steward-isolated";
    // With which a child exits, before it sends anything, if it is another build.
    static constexpr int OtherBuildCode = 86;

    static Program &instance();

    quint32 enrol(const Detail::ChildFunction &function);
    void complete(std::initializer_list<const std::type_info *> workers);

    // Says what main() has to do, unless it serves that Worker.
    Error refusalOf(const Detail::IsolatedWorker &worker) const;
    // Differs if one of the files with the functions' code has been replaced.
    const QString &build() const { return m_build; }

    template <class Function>
    Function function(quint32 number) const
    {
        return std::get<Function>(m_functions.at(number - 1).function);
    }
    // Such as "Pinpad::charge".
    QByteArray nameOf(quint32 number) const;

private:
    std::vector<Detail::ChildFunction> m_functions;
    std::vector<const std::type_info *> m_workers;
    QString m_build;
    bool m_wasLate = false;
    std::atomic<bool> m_isComplete = false;
};

} // namespace Steward::Isolation
