#include "history/frames.h"

#include <QtCore/QRegularExpression>

using namespace Qt::StringLiterals;

namespace Steward::Qml {

namespace {

// "f<a<b>>(c<d>)" becomes "f<…>(c<…>)". An operator's brackets do not pair up, and stay.
QString withoutTemplateArguments(const QString &function)
{
    QString brief;
    int depth = 0;
    for (const QChar character : function) {
        if (character == u'<' && depth++ == 0)
            brief += u"<…>";
        else if (character == u'>' && depth > 0)
            --depth;
        else if (depth == 0)
            brief += character;
    }
    return depth == 0 ? brief : function;
}

// Without the return type and the parameters, which may name anyone's types.
QString nameOf(QString function)
{
    static const QRegularExpression parameters(uR"(\(|\boperator\b)"_s);
    static const QRegularExpression noise(
        uR"(^decltype (\((?:[^()]++|(?1))*\))|\(anonymous namespace\)::)"_s);
    function.remove(noise);
    const QString head = function.left(function.indexOf(parameters));
    return head.sliced(head.lastIndexOf(u' ') + 1);
}

bool isLibrarys(const QString &function, const QString &place)
{
    static const QRegularExpression names(
        uR"(^((std|Steward|Qt[A-Z]\w*)::|__|(_start|start_thread|clone3?)$))"_s);
    static const QRegularExpression places(
        uR"(^/usr/include/|/include/(c\+\+|Steward|Qt[A-Z]\w*)/|/(qt6|qtbase|qtdeclarative)/)"
        uR"(|(^|/)(sysdeps|nptl|libstdc\+\+-v3)/|^0x)"
        uR"(|(^|/)(lib(Qt6|Steward|glib-|gcc_s|(c|m|pthread|stdc\+\+)[.-])|linux-vdso)[^/]*$)"_s);
    return nameOf(function).contains(names) || place.contains(places);
}

} // namespace

QStringList applicationFrames(const QStringList &stack)
{
    constexpr QStringView At = u" at ";
    QStringList frames;
    for (const QString &frame : stack) {
        // A stripped library gives only the place.
        const qsizetype split = frame.indexOf(At);
        const QString function = withoutTemplateArguments(frame.left(split));
        const QString place = split < 0 ? frame : frame.sliced(split + At.size());
        if (!isLibrarys(function, place))
            frames.append(split < 0 ? function : function + frame.sliced(split));
    }
    return frames;
}

} // namespace Steward::Qml
