#pragma once

#include <QString>

#include <algorithm>
#include <array>

struct Product
{
    QStringView barcode;
    QStringView name;
    int cents = 0;
};

inline constexpr std::array<Product, 8> Catalogue{{
    {u"2000000000015", u"Apples, 1 kg", 249},
    {u"2000000000022", u"Rye bread", 320},
    {u"2000000000039", u"Oat milk", 189},
    {u"2000000000046", u"Ground coffee", 675},
    {u"2000000000053", u"Six eggs", 215},
    {u"2000000000060", u"Olive oil", 899},
    {u"2000000000077", u"Dark chocolate", 165},
    {u"2000000000084", u"Tinned tomatoes", 95},
}};

// Any other barcode is sold without a price, so that a real scanner has something to scan.
inline Product findProduct(QStringView barcode)
{
    const auto *found = std::find_if(Catalogue.begin(), Catalogue.end(),
                                     [&](const Product &each) { return each.barcode == barcode; });
    return found != Catalogue.end() ? *found : Product{barcode, u"Unlisted item", 0};
}

inline QString formatPrice(qint64 cents)
{
    return QString::number(static_cast<double>(cents) / 100, 'f', 2);
}
