#pragma once

/// \cond

#include <Steward/global.h>

#include <QtCore/QString>

#include <source_location>

namespace Steward::Detail {

// As a default argument: the place of the call, for the message of an exception.
class STEWARD_CORE_EXPORT SourceLocation
{
public:
#ifdef __cpp_lib_source_location
    static constexpr SourceLocation
    here(std::source_location call = std::source_location::current())
    {
        return SourceLocation(call.file_name(), call.line());
    }
#else // clang-tidy 14
    static constexpr SourceLocation here()
    {
        return SourceLocation("", 0);
    }
#endif

    static constexpr SourceLocation unknown()
    {
        return SourceLocation("", 0);
    }

    // With the line 0, it is a function's name.
    static constexpr SourceLocation at(const char *file, quint32 line)
    {
        return SourceLocation(file, line);
    }

    const char *file() const
    {
        return m_file;
    }
    quint32 line() const
    {
        return m_line;
    }
    bool operator==(const SourceLocation &) const = default;

    // "<what> '<service>' (main.cpp:12)"
    QString describe(QStringView what, const QString &service) const;

private:
    constexpr SourceLocation(const char *file, quint32 line) : m_file(file), m_line(line) { }

    const char *m_file;
    quint32 m_line;
};

} // namespace Steward::Detail

/// \endcond
