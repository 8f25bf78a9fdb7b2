#pragma once

#include "services/database.h"

#include <QStringList>

/// The sales in a kiosk's database that meet an SQL \a condition, in order, as "<id>: <barcode>".
inline QStringList storedSales(const QString &file, const QString &condition = "1")
{
    Database database;
    if (const Steward::Error error = database.open(file))
        return {error.message()};

    QStringList sales;
    QSqlQuery query = database.execute("SELECT id || ': ' || barcode FROM sales WHERE " + condition
                                       + " ORDER BY id");
    while (query.next())
        sales.append(query.value(0).toString());
    return sales;
}
