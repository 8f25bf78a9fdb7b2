#include "platform/sharedlink.h"

#include "platform/posix/anonymousfile.h"
#include "platform/posix/descriptors.h"

#include <QSocketNotifier>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace Steward::Platform {

namespace {

void silence(int bell)
{
    std::array<char, 64> rings;
    std::ignore = read(bell, rings.data(), rings.size());
}

} // namespace

// A bell is a pipe. Both processes keep both of its ends, so it neither breaks nor reads as closed.
struct SharedLink::Private
{
    int readEnd(std::size_t bell) const { return descriptors[1 + 2 * bell]; }
    int writeEnd(std::size_t bell) const { return descriptors[2 + 2 * bell]; }

    bool map(std::size_t wanted)
    {
        void *mapped =
            mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_SHARED, descriptors.front(), 0);
        if (mapped == MAP_FAILED)
            return false;
        memory = mapped;
        size = wanted;
        return true;
    }

    static constexpr int DescriptorCount = 1 + 2 * BellCount;

    std::vector<int> descriptors; // the memory's, and then the bells'
    void *memory = nullptr;
    std::size_t size = 0;
};

SharedLink::SharedLink() : d(std::make_unique<Private>()) { }

SharedLink::~SharedLink()
{
    if (d->memory)
        munmap(d->memory, d->size);
    for (const int descriptor : d->descriptors)
        close(descriptor);
}

Error SharedLink::create(std::size_t size)
{
    const auto failure = [](int code) {
        return Error(Error::Kind::Unavailable, qt_error_string(code));
    };
    const DescriptorReservation reservation(Private::DescriptorCount);
    if (reservation.count() < Private::DescriptorCount)
        return failure(EMFILE);

    const int file = openAnonymousFile(size);
    if (file == -1)
        return failure(errno);
    d->descriptors.push_back(fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    close(file);
    if (!d->map(size))
        return failure(errno);

    for (std::size_t bell = 0; bell < BellCount; ++bell) {
        std::array<int, 2> ends{};
        if (Error error = openPipeAboveStandardStreams(ends))
            return error;
        d->descriptors.insert(d->descriptors.end(), ends.begin(), ends.end());
    }
    return {};
}

QString SharedLink::passTo(QProcess &process) const
{
    process.setChildProcessModifier(
        [descriptors = d->descriptors, users = process.childProcessModifier()] {
            if (users)
                users();
            for (const int descriptor : descriptors)
                fcntl(descriptor, F_SETFD, 0);
        });
    QStringList numbers;
    for (const int descriptor : d->descriptors)
        numbers.append(QString::number(descriptor));
    return numbers.join(u',');
}

bool SharedLink::join(const QString &text, std::size_t size)
{
    const QStringList numbers = text.split(u',');
    for (const QString &number : numbers) {
        if (const int descriptor = number.toInt();
            descriptor > STDERR_FILENO && fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0) {
            d->descriptors.push_back(descriptor);
        }
    }
    return std::ssize(d->descriptors) == Private::DescriptorCount && d->map(size);
}

void *SharedLink::memory() const
{
    return d->memory;
}

void SharedLink::ring(std::size_t bell) const
{
    std::ignore = write(d->writeEnd(bell), "", 1);
}

void SharedLink::wait(std::size_t bell) const
{
    pollfd readable{d->readEnd(bell), POLLIN, 0};
    poll(&readable, 1, -1);
    silence(readable.fd);
}

std::unique_ptr<QObject> SharedLink::listen(std::size_t bell, std::function<void()> rung) const
{
    auto notifier = std::make_unique<QSocketNotifier>(d->readEnd(bell), QSocketNotifier::Read);
    QObject::connect(notifier.get(), &QSocketNotifier::activated, notifier.get(),
                     [end = d->readEnd(bell), rung = std::move(rung)] {
                         silence(end);
                         rung();
                     });
    return notifier;
}

} // namespace Steward::Platform
