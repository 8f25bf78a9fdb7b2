#include <Steward/detail/errors.h>
#include <Steward/error.h>

#include "values/disposal.h"
#include "values/error_p.h"
#include "values/errorstack.h"

#include <QException>

#include <algorithm>
#include <utility>

using namespace Qt::StringLiterals;

namespace Steward {

// One link of a chain.
struct ErrorPrivate
{
    Error::Kind kind;
    QString text;
    Error cause;
    std::shared_ptr<const std::exception_ptr> exception{};
    std::shared_ptr<const Detail::ErrorStack> stack{};
    bool exceptionIsError = false;
    int causeCount = 0;

    // Set in the link that stands in for those that were cut. It is always next to the root.
    qint64 linksLeftOut = 0;
    quint32 kindsLeftOut = 0;

    static const ErrorPrivate *of(const Error &error) { return error.d.get(); }
    const ErrorPrivate *next() const { return of(cause); }

    Error toError() &&
    {
        causeCount = cause ? next()->causeCount + 1 : 0;
        Error error;
        error.d = std::make_shared<const ErrorPrivate>(std::move(*this));
        return error;
    }
};

namespace {

// The limit bounds memory, and the depth of recursion, which a chain's destructor uses too.
constexpr int MostCauses = 64;
// Far below the limit, so that a chain that keeps growing is seldom rebuilt.
constexpr int NewestCausesKept = 32;

quint32 bitOf(Error::Kind kind)
{
    return quint32(1) << (quint32(kind) % 32);
}

// Replaces every link but the root with a single one.
Error summarised(const ErrorPrivate &newest)
{
    ErrorPrivate gap{newest.kind, {}, {}};
    for (const ErrorPrivate *link = &newest; link->cause; link = link->next()) {
        gap.cause = link->cause;
        gap.linksLeftOut += std::max<qint64>(link->linksLeftOut, 1);
        gap.kindsLeftOut |= bitOf(link->kind) | link->kindsLeftOut;
        if (!gap.exception) {
            gap.exception = link->exception;
            gap.exceptionIsError = link->exceptionIsError;
        }
        if (!gap.stack)
            gap.stack = link->stack;
    }
    gap.text = u"(%1 causes left out)"_s.arg(gap.linksLeftOut);
    return std::move(gap).toError();
}

Error cutAfter(int linksKept, const ErrorPrivate &newest)
{
    if (linksKept == 0)
        return summarised(newest);
    ErrorPrivate copy = newest;
    copy.cause = cutAfter(linksKept - 1, *newest.next());
    return std::move(copy).toError();
}

Error bounded(ErrorPrivate link)
{
    if (link.cause && link.next()->causeCount >= MostCauses)
        link.cause = cutAfter(NewestCausesKept, *link.next());
    return std::move(link).toError();
}

template <class Edit>
Error withEachLink(const Error &error, Edit edit)
{
    if (!error)
        return {};
    ErrorPrivate copy = *ErrorPrivate::of(error);
    copy.cause = withEachLink(copy.cause, edit);
    edit(copy);
    return std::move(copy).toError();
}

bool wasThrownBefore(const Error &error)
{
    for (const ErrorPrivate *link = ErrorPrivate::of(error); link; link = link->next()) {
        if (link->exceptionIsError)
            return true;
    }
    return false;
}

void forgetThrownError(ErrorPrivate &link)
{
    if (std::exchange(link.exceptionIsError, false))
        link.exception.reset();
}

const Detail::ErrorStack *firstStack(const Error &error)
{
    for (const ErrorPrivate *link = ErrorPrivate::of(error); link; link = link->next()) {
        if (link->stack)
            return link->stack.get();
    }
    return nullptr;
}

} // namespace

Error::Error() = default;

Error::Error(const QString &message, const Error &cause) : Error(Kind::Failure, message, cause) { }

Error::Error(Kind kind, const QString &message, const Error &cause)
{
    if (kind != Kind::NoError)
        *this = bounded({kind, message, cause});
}

Error Error::fromCurrentException(const QString &thrower)
{
    std::exception_ptr exception = std::current_exception();
    if (!exception)
        return {};

    ErrorPrivate link{
        Error::Kind::Exception, u"%1 threw %2"_s.arg(thrower, Private::currentExceptionType()), {}};
    link.stack = Detail::ErrorStack::find(exception);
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
        link.text += u": "_s + QString::fromUtf8(standard.what());
    } catch (const Error &thrown) {
        link.cause = thrown;
        link.exceptionIsError = true;
        // Each earlier throw holds a chain of its own, and together they would have no limit.
        if (wasThrownBefore(thrown)) {
            link.cause = withEachLink(thrown, forgetThrownError);
            exception = std::make_exception_ptr(link.cause);
        }
    } catch (...) {
        // Its type is all that can be told.
    }

    link.exception = Private::shareUserValue(std::move(exception));
    return bounded(std::move(link));
}

bool Error::is(Kind kind) const
{
    for (const ErrorPrivate *link = d.get(); link; link = link->next()) {
        if (link->kind == kind || (link->kindsLeftOut & bitOf(kind)) != 0)
            return true;
    }
    return this->kind() == kind;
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
    for (const ErrorPrivate *link = d.get(); link; link = link->next()) {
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

QStringList Error::stack() const
{
    const Detail::ErrorStack *stack = firstStack(*this);
    return stack ? stack->frames() : QStringList();
}

bool Detail::hasStack(const Error &error)
{
    return firstStack(error) != nullptr;
}

Error Private::withStack(const Error &error, std::shared_ptr<const Detail::ErrorStack> stack)
{
    if (!error || !stack)
        return error;
    ErrorPrivate copy = *ErrorPrivate::of(error);
    copy.stack = std::move(stack);
    return std::move(copy).toError();
}

bool Error::operator==(const Error &other) const
{
    if (d == other.d)
        return true;
    return d && other.d && d->kind == other.d->kind && d->text == other.d->text
           && d->kindsLeftOut == other.d->kindsLeftOut && d->cause == other.d->cause;
}

Error Detail::asHavingRun(const Error &error)
{
    using Kind = Error::Kind;
    if (!error.is(Kind::Unavailable))
        return error;
    return withEachLink(error, [](ErrorPrivate &link) {
        if (link.kind == Kind::Unavailable)
            link.kind = Kind::Failure;
        if ((link.kindsLeftOut & bitOf(Kind::Unavailable)) != 0) {
            link.kindsLeftOut &= ~bitOf(Kind::Unavailable);
            link.kindsLeftOut |= bitOf(Kind::Failure);
        }
    });
}

} // namespace Steward
