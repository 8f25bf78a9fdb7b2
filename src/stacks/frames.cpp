#include "stacks/frames.h"

#include "stacks/symbols.h"

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward::Stacks {

namespace {

QString frameText(const Place &place, Address address, const Module &module)
{
    const QString where = place.file.isEmpty() || place.line == 0
                              ? u"%1+0x%2"_s.arg(QString::fromLocal8Bit(pathOf(module)),
                                                 QString::number(address - module.base, 16))
                              : u"%1:%2"_s.arg(place.file, QString::number(place.line));
    return place.function.isEmpty() ? where : u"%1 at %2"_s.arg(place.function, where);
}

} // namespace

QStringList framesOf(std::span<const Address> calls, const Modules &modules)
{
    QStringList frames;
    for (const Address call : calls) {
        const auto module =
            std::find_if(modules.begin(), modules.end(),
                         [call](const Module &each) { return each.contains(call); });
        if (module == modules.end()) { // code that was generated at run time
            frames.append(u"0x%1"_s.arg(call, 0, 16));
            continue;
        }
        for (const Place &place : placesAt(call, *module)) {
            // A sanitizer passes each throw on through a function of its own.
            if (!place.function.endsWith(u"__cxa_throw"))
                frames.append(frameText(place, call, *module));
        }
    }
    return frames;
}

} // namespace Steward::Stacks
