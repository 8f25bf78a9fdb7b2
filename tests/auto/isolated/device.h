#pragma once

// A Worker for the tests of isolation. It and the test share a folder, as they share no memory.

#include "futures.h"
#include "isolatingmain.h"
#include "processes.h"
#include "testing.h"

#include <Steward/Isolated>
#include <Steward/Task>

#include <QTemporaryDir>
#include <QTimer>

#include <csignal>

namespace Testing {

/// Flags and a log that any process can use, and that outlast a crash.
class Folder
{
public:
    explicit Folder(const QString &path) : m_path(path) { }

    const QString &path() const { return m_path; }
    void raise(const QString &flag) const { append(flag, {}); }
    bool has(const QString &flag) const { return QFile::exists(m_path + '/' + flag); }
    bool take(const QString &flag) const { return has(flag) && QFile::remove(m_path + '/' + flag); }
    /// Blocks as a stuck vendor call does.
    void await(const QString &flag) const
    {
        while (!has(flag))
            std::this_thread::sleep_for(2ms);
    }

    void note(const QString &step) const { append("log", step.toUtf8() + '\n'); }
    QStringList steps() const
    {
        QFile file(m_path + "/log");
        const bool isOpen = file.open(QIODevice::ReadOnly);
        return QString::fromUtf8(isOpen ? file.readAll() : "").split('\n', Qt::SkipEmptyParts);
    }
    QString story() const { return steps().join(", "); }
    bool hasNoted(const QString &step) const { return steps().contains(step); }

private:
    void append(const QString &name, const QByteArray &bytes) const
    {
        QFile file(m_path + '/' + name);
        if (file.open(QIODevice::Append | QIODevice::Unbuffered))
            file.write(bytes);
    }

    QString m_path;
};

class TemporaryFolder : private QTemporaryDir, public Folder
{
public:
    TemporaryFolder() : Folder(QTemporaryDir::path()) { }
    using Folder::path;
};

/// Ends the process at once, in a way that no sanitizer has anything to say about.
[[noreturn]] inline void die()
{
#ifdef Q_OS_WIN
    TerminateProcess(GetCurrentProcess(), 9);
#else
    std::raise(SIGKILL);
#endif
    std::_Exit(1);
}

inline void killProcess(qint64 process)
{
#ifdef Q_OS_WIN
    const HANDLE handle = OpenProcess(PROCESS_TERMINATE, FALSE, DWORD(process));
    TerminateProcess(handle, 9);
    CloseHandle(handle);
#else
    ::kill(pid_t(process), SIGKILL);
#endif
}

/// Notes the steps of its life, each with the number of its run. The flags "hang in <step>", "die
/// in <step>" and "fail in <step>" spoil its start, stop or destructor once.
class Device : public Worker
{
    Q_OBJECT
    Q_PROPERTY(int gain READ gain NOTIFY gainChanged)
    Q_PROPERTY(Steward::Health mood READ mood NOTIFY gainChanged)

public:
    explicit Device(const QString &path) : m_folder(path), m_run(1)
    {
        while (m_folder.has("run " + QString::number(m_run)))
            ++m_run;
        m_folder.raise("run " + QString::number(m_run));
    }

    ~Device() override
    {
        std::ignore = spoil("destructor");
        note("deleted");
    }

    Error start(Context context) override
    {
        if (m_folder.take("wait in start"))
            context.startedWhen(await("go"));
        if (m_folder.take("die after start"))
            crashOnceRunning();
        return spoil("start");
    }

    Error stop(QDeadlineTimer) override
    {
        note("stop");
        return spoil("stop");
    }

    CheckResult status() override
    {
        if (m_folder.take("throw in status"))
            throw std::runtime_error("boom");
        return m_run == 1 && m_folder.has("sick") ? CheckResult(Error("sick")) : CheckResult();
    }

    using Worker::context;
    const Folder &folder() const { return m_folder; }
    int run() const { return m_run; }
    qint64 process() const { return QCoreApplication::applicationPid(); }
    void note(const QString &step) { m_folder.note(step + ' ' + QString::number(m_run)); }
    QByteArray echo(const QByteArray &bytes) const { return bytes; }

    Health mood() const { return m_mood; }
    int gain() const { return m_gain; }
    void setGain(int gain)
    {
        note("gain " + QString::number(gain) + " in");
        m_gain = gain;
        Q_EMIT gainChanged(gain, "set");
    }

    void blockAt(const QString &flag)
    {
        note("began");
        m_folder.await(flag);
        note("finished");
    }

    Task<> await(QString flag)
    {
        note("began");
        while (!m_folder.has(flag))
            co_await context().delay(5ms);
        note("finished");
    }

    void crash()
    {
        note("crash");
        std::fputs("the print head is off its rail\n", stderr);
        std::fflush(stderr);
        die();
    }

    // A post is refused until the run is Running, and comes after the news of that.
    void crashOnceRunning()
    {
        if (!context().post([this] { crash(); }))
            QTimer::singleShot(1ms, this, &Device::crashOnceRunning);
    }

    void raise() { throw std::runtime_error("boom"); }

Q_SIGNALS:
    void gainChanged(int gain, const QString &why);
    void sampled(const QByteArray &bytes);

private:
    Error spoil(const QString &step)
    {
        if (m_folder.take("die in " + step))
            crash();
        if (m_folder.take("hang in " + step))
            blockAt("go");
        return m_folder.take("fail in " + step)
                   ? Error("jammed", Error(Error::Kind::Timeout, "slow"))
                   : Error();
    }

    const Folder m_folder;
    int m_run;
    int m_gain = 0;
    Health m_mood = Health::Degraded;
};

/// One Device, in a controller of its own.
template <template <class> class AnyHandle = IsolatedHandle, class W = Device>
struct Bench
{
    Service service(const QString &name = "device") const
    {
        Service service = handle.service(name, factory<W>(folder.path()));
        service.restartPolicy = retry(RestartPolicy::Unlimited);
        service.restartPolicy.flappingThreshold = 0;
        return service;
    }

    Error bringUp() { return Testing::bringUp(controller, {service()}); }
    ServiceInfo info() const { return infoOf(controller, "device"); }
    bool isInRun(int run) const { return info().totalRestarts == run - 1 && info().ready; }

    template <auto Member, class... Arguments>
    auto call(Arguments... arguments) const
    {
        return handle.call(method<Member>(arguments...), Never);
    }

    template <auto Member, class... Arguments>
    auto valueOf(Arguments... arguments) const
    {
        const auto result = resultOf(call<Member>(arguments...));
        return result.value.value_or(typename decltype(result.value)::value_type());
    }

    TemporaryFolder folder;
    AnyHandle<W> handle;
    Controller controller{{.shutdownTimeout = Patience}};
};

} // namespace Testing
