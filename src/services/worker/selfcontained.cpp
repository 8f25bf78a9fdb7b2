#include "services/worker/selfcontained.h"

#include <QMetaProperty>
#include <QtCore/qiterable.h>

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

// Qt's flags miss the standard smart pointers, and containers of pointers. The name has them all.
bool refersToAnObject(QMetaType type)
{
    const QLatin1StringView name(type.name());
    return std::ranges::any_of(std::array{"*"_L1, "_ptr<"_L1, "Pointer<"_L1, "ModelIndex"_L1,
                                          "QQmlListProperty<"_L1, "QJSValue"_L1},
                               [name](QLatin1StringView sign) { return name.contains(sign); });
}

// Whether every value of the type is self-contained, such as a number, a string or a date.
bool isPlain(QMetaType type)
{
    return type.id() < QMetaType::User && !refersToAnObject(type)
           && !QLatin1StringView(type.name()).contains("QVariant"_L1);
}

// Spares a look at each of a million samples.
bool isSequenceOfPlainValues(const QVariant &value)
{
    const QVariantList none;
    QIterable<QMetaSequence> sequence(QMetaSequence::fromContainer<QVariantList>(), &none);
    return QMetaType::convert(value.metaType(), value.constData(),
                              QMetaType::fromType<decltype(sequence)>(), &sequence)
           && isPlain(sequence.metaContainer().valueMetaType());
}

bool hasSelfContainedProperties(const QVariant &gadget)
{
    const QMetaObject *description = gadget.metaType().metaObject();
    for (int i = 0; i < description->propertyCount(); ++i) {
        const QMetaProperty property = description->property(i);
        if (isPlain(property.metaType()))
            continue;
        // A property of the gadget's own type, such as Error::cause, could be read for ever.
        if (property.metaType() != gadget.metaType()
            && !isSelfContained(property.readOnGadget(gadget.constData()))) {
            return false;
        }
    }
    return true;
}

} // namespace

bool isSelfContained(const QVariant &value)
{
    const QMetaType type = value.metaType();
    if (isPlain(type))
        return true;
    if (refersToAnObject(type))
        return false;
    if (type.flags().testFlag(QMetaType::IsGadget))
        return hasSelfContainedProperties(value);
    if (value.canConvert<QVariantMap>())
        return std::ranges::all_of(value.value<QVariantMap>().values(), isSelfContained);
    if (isSequenceOfPlainValues(value))
        return true;
    if (value.canConvert<QVariantList>())
        return std::ranges::all_of(value.value<QVariantList>(), isSelfContained);
    if (value.canConvert<QVariantPair>()) {
        const auto pair = value.value<QVariantPair>();
        return isSelfContained(pair.first) && isSelfContained(pair.second);
    }
    return true;
}

} // namespace Steward
