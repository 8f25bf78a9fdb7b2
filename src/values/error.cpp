#include <Steward/error.h>

#include "platform/exceptiontype.h"
#include "values/disposal.h"

#include <QException>

using namespace Qt::StringLiterals;

namespace Steward {

struct ErrorPrivate
{
    Error::Kind kind;
    QString text;
    Error cause;
    std::shared_ptr<const std::exception_ptr> exception;
};

Error::Error() = default;

Error::Error(const QString &message, const Error &cause) : Error(Kind::Failure, message, cause) { }

Error::Error(Kind kind, const QString &message, const Error &cause)
{
    if (kind != Kind::NoError)
        d = std::make_shared<const ErrorPrivate>(ErrorPrivate{kind, message, cause, {}});
}

Error Error::fromCurrentException(const QString &thrower)
{
    std::exception_ptr exception = std::current_exception();
    if (!exception)
        return {};

    QString text = u"%1 threw %2"_s.arg(thrower, Platform::currentExceptionType());
    try {
        throw;
    } catch (const QUnhandledException &wrapper) {
        // A QFuture wraps what was really thrown.
        try {
            if (wrapper.exception())
                std::rethrow_exception(wrapper.exception());
        } catch (...) {
            return fromCurrentException(thrower);
        }
    } catch (const std::exception &standard) {
        text += u": "_s + QString::fromUtf8(standard.what());
    } catch (const Error &thrown) {
        text += u": "_s + thrown.message();
    } catch (...) {
        // Its type is all that can be told.
    }

    Error error;
    error.d = std::make_shared<const ErrorPrivate>(
        ErrorPrivate{Kind::Exception, text, {}, Private::shareUserValue(std::move(exception))});
    return error;
}

bool Error::is(Kind kind) const
{
    return this->kind() == kind || (d && d->cause && d->cause.is(kind));
}

Error::Kind Error::kind() const
{
    return d ? d->kind : Kind::NoError;
}

QString Error::message() const
{
    return d && !d->cause ? d->text : chain().join(u": ");
}

QStringList Error::chain() const
{
    QStringList texts;
    for (const ErrorPrivate *link = d.get(); link; link = link->cause.d.get()) {
        if (!link->text.isEmpty())
            texts.append(link->text);
    }
    return texts;
}

Error Error::cause() const
{
    return d ? d->cause : Error();
}

std::exception_ptr Error::exception() const
{
    if (!d)
        return nullptr;
    return d->exception ? *d->exception : d->cause.exception();
}

bool Error::operator==(const Error &other) const
{
    if (d == other.d)
        return true;
    return d && other.d && d->kind == other.d->kind && d->text == other.d->text
           && d->cause == other.d->cause;
}

} // namespace Steward
