#pragma once

/// \cond

#include <Steward/global.h>

#include <QtCore/QString>

#include <source_location>

namespace Steward::Detail {

// As a default argument: the place of the call, for the message of an exception.
class STEWARD_CORE_EXPORT Place
{
public:
#ifdef __cpp_lib_source_location
    static constexpr Place here(std::source_location call = std::source_location::current())
    {
        return Place(call.file_name(), call.line());
    }
#else // clang-tidy 14
    static constexpr Place here()
    {
        return Place("", 0);
    }
#endif

    // "<what> '<service>' (main.cpp:12)"
    QString describe(QStringView what, const QString &service) const;

private:
    constexpr Place(const char *file, quint32 line) : m_file(file), m_line(line) { }

    const char *m_file;
    quint32 m_line;
};

} // namespace Steward::Detail

/// \endcond
