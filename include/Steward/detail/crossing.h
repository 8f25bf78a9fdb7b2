#pragma once

// How values cross between a host and its child process. Nothing here is for users.
/// \cond

#include <Steward/result.h>

#include <QtCore/QDataStream>

#include <tuple>

#if defined(STEWARD_STATIC)
#define STEWARD_ISOLATED_EXPORT
#elif defined(StewardIsolated_EXPORTS)
#define STEWARD_ISOLATED_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_ISOLATED_EXPORT Q_DECL_IMPORT
#endif

namespace Steward::Detail {

// QDataStream knows no long, which int64_t and size_t may be.
template <class T>
inline constexpr bool IsLong = std::is_same_v<T, long> || std::is_same_v<T, unsigned long>;

template <class T>
inline constexpr bool CanCross = !std::is_pointer_v<T> && std::is_default_constructible_v<T> //
                                 && requires(QDataStream & stream, const T &given, T &taken)
{
    stream << given;
    stream >> taken;
};
template <>
inline constexpr bool CanCross<long> = true;
template <>
inline constexpr bool CanCross<unsigned long> = true;
template <>
inline constexpr bool CanCross<Error> = true;
template <>
inline constexpr bool CanCross<Result<void>> = true;
template <class T>
inline constexpr bool CanCross<Result<T>> = CanCross<T>;

template <class... T>
constexpr bool requireCrossing()
{
    static_assert((CanCross<T> && ...),
                  "This type cannot cross to a child process; use a value that QDataStream can "
                  "write and read, such as a QString, or give it a default constructor, "
                  "operator<< and operator>>");
    return (CanCross<T> && ...);
}

STEWARD_ISOLATED_EXPORT void writeValue(QDataStream &stream, const Error &error);
STEWARD_ISOLATED_EXPORT void readValue(QDataStream &stream, Error &error);
// QDataStream would grow a large one in steps, as it does not know how much there is to read.
STEWARD_ISOLATED_EXPORT void readValue(QDataStream &stream, QByteArray &bytes);
// Throws an Error unless the stream has been read exactly to its end.
STEWARD_ISOLATED_EXPORT void requireEnd(const QDataStream &stream);

template <class T>
void writeValue(QDataStream &stream, const T &value)
{
    if constexpr (IsLong<T>)
        stream << quint64(value);
    else if constexpr (CanCross<T>)
        stream << value;
}

template <class T>
void readValue(QDataStream &stream, T &value)
{
    if constexpr (IsLong<T>) {
        quint64 wide = 0;
        stream >> wide;
        value = T(wide);
    } else if constexpr (CanCross<T>) {
        stream >> value;
    }
}

template <class T>
void writeValue(QDataStream &stream, const Result<T> &result)
{
    writeValue(stream, result.error);
    if constexpr (!std::is_void_v<T>) {
        stream << result.value.has_value();
        if (result.value)
            writeValue(stream, *result.value);
    }
}

template <class T>
void readValue(QDataStream &stream, Result<T> &result)
{
    readValue(stream, result.error);
    if constexpr (!std::is_void_v<T>) {
        bool hasValue = false;
        stream >> hasValue;
        if (hasValue)
            readValue(stream, result.value.emplace());
    }
}

inline constexpr auto OwnByteOrder = QDataStream::ByteOrder(QSysInfo::ByteOrder);

template <class... T>
QByteArray encoded(const T &...values)
{
    QByteArray bytes;
    if constexpr (sizeof...(T) > 0) {
        QDataStream stream(&bytes, QIODeviceBase::WriteOnly);
        stream.setByteOrder(OwnByteOrder);
        (writeValue(stream, values), ...);
    }
    return bytes;
}

// Throws an Error if the bytes are not those of such values.
template <class... T>
std::tuple<T...> decoded([[maybe_unused]] const QByteArray &bytes)
{
    std::tuple<T...> values;
    if constexpr (sizeof...(T) > 0) {
        QDataStream stream(bytes);
        stream.setByteOrder(OwnByteOrder);
        std::apply([&](T &...value) { (readValue(stream, value), ...); }, values);
        requireEnd(stream);
    }
    return values;
}

} // namespace Steward::Detail

/// \endcond
