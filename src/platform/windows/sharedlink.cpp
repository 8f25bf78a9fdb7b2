#include "platform/sharedlink.h"

#include "platform/windows/ownedhandle.h"

#include <QWinEventNotifier>

#include <vector>

namespace Steward::Platform {

struct SharedLink::Private
{
    HANDLE event(std::size_t bell) const { return handles[1 + bell].get(); }

    bool map(std::size_t size)
    {
        if (handles.size() == 1 + BellCount && handles.back())
            memory = MapViewOfFile(handles.front().get(), FILE_MAP_WRITE, 0, 0, size);
        return memory != nullptr;
    }

    std::vector<OwnedHandle> handles; // the memory's, and then the bells'
    void *memory = nullptr;
};

SharedLink::SharedLink() : d(std::make_unique<Private>()) { }

SharedLink::~SharedLink()
{
    if (d->memory)
        UnmapViewOfFile(d->memory);
}

Error SharedLink::create(std::size_t size)
{
    d->handles.push_back(own(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                                DWORD(size), nullptr)));
    while (d->handles.back() && d->handles.size() < 1 + BellCount)
        d->handles.push_back(own(CreateEventW(nullptr, FALSE, FALSE, nullptr)));
    return d->map(size) ? Error() : Error(Error::Kind::Unavailable, qt_error_string());
}

// The child fetches the handles itself. Inheritable ones could go to any process that another
// thread starts meanwhile.
QString SharedLink::passTo(QProcess &) const
{
    QStringList numbers{QString::number(GetCurrentProcessId())};
    for (const OwnedHandle &handle : d->handles)
        numbers.append(QString::number(HandleToULong(handle.get())));
    return numbers.join(u',');
}

bool SharedLink::join(const QString &text, std::size_t size)
{
    QStringList numbers = text.split(u',');
    const OwnedHandle parent =
        own(OpenProcess(PROCESS_DUP_HANDLE, FALSE, numbers.takeFirst().toULong()));
    for (const QString &number : std::as_const(numbers)) {
        HANDLE copy = nullptr;
        if (DuplicateHandle(parent.get(), ULongToHandle(number.toULong()), GetCurrentProcess(),
                            &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
            d->handles.push_back(own(copy));
        }
    }
    return d->map(size);
}

void *SharedLink::memory() const
{
    return d->memory;
}

void SharedLink::ring(std::size_t bell) const
{
    SetEvent(d->event(bell));
}

void SharedLink::wait(std::size_t bell) const
{
    WaitForSingleObject(d->event(bell), INFINITE);
}

std::unique_ptr<QObject> SharedLink::listen(std::size_t bell, std::function<void()> rung) const
{
    auto notifier = std::make_unique<QWinEventNotifier>(d->event(bell));
    QObject::connect(notifier.get(), &QWinEventNotifier::activated, notifier.get(),
                     std::move(rung));
    return notifier;
}

} // namespace Steward::Platform
