#pragma once

#include "control/wire/event.h"

namespace Steward::Ctl {

// With each character that could steer a terminal written as JSON would, such as \n or \u001b.
QString escaped(const QString &text);
// One line on the standard error, escaped.
void complain(const QString &text);

// The standard output. Its functions throw a Failure once nothing reads it.
class Console
{
public:
    Console();

    // Escaped, and on a terminal in the colour of the verdict, or in bold.
    QString painted(const QString &text, const QString &verdict) const;
    QString bold(const QString &text) const;

    // The caller has escaped it.
    void print(const QString &line) const;
    void printIndented(const QStringList &texts) const;
    void print(const Control::Event &event) const;

private:
    QString styled(const QString &text, QLatin1StringView style) const;

    const bool m_hasColour;
};

} // namespace Steward::Ctl
