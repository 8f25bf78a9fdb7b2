#include "platform/eventlooproom.h"

#include <qt_windows.h>

#include <algorithm>
#include <vector>

namespace Steward::Platform {

namespace {

// For whatever the application's own threads create meanwhile.
constexpr int SpareWindows = 8;

// Windows and menus share one quota, 10,000 by default. Nothing tells what is left of it, and a
// menu is the cheapest way to try.
int freeWindows(int enough)
{
    std::vector<HMENU> menus;
    while (std::ssize(menus) < enough) {
        const HMENU menu = CreateMenu();
        if (!menu)
            break;
        menus.push_back(menu);
    }
    std::ranges::for_each(menus, DestroyMenu);
    return int(menus.size());
}

} // namespace

struct EventLoopRoom::Private
{
    int wanted;
    int count;
};

QString EventLoopRoom::rationed()
{
    return QStringLiteral("window handles");
}

EventLoopRoom::EventLoopRoom(int wanted)
    : d(new Private{wanted, std::max(0, freeWindows(wanted + SpareWindows) - SpareWindows)})
{
}

EventLoopRoom::~EventLoopRoom() = default;

int EventLoopRoom::count() const
{
    return d->count;
}

// Files and sockets are no part of this quota, so a service seldom takes any of it.
bool EventLoopRoom::leavesPlenty() const
{
    return d->count == d->wanted;
}

} // namespace Steward::Platform
