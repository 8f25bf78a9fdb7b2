#include "guest.h"

#include <QDeadlineTimer>

using namespace std::chrono_literals;

bool Guest::switchOn()
{
    m_unread.clear();
    m_qemu.setWorkingDirectory(m_directory);
    m_qemu.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_qemu.startCommand("qemu-system-x86_64 -accel tcg -smp 2 -m 1024 -nic none -display none "
                        "-device i6300esb -drive file=disk,format=raw,if=virtio "
                        "-serial file:console.log -serial stdio -kernel vmlinuz -initrd initrd.img "
                        "-append \"root=/dev/vda rw console=ttyS0 quiet\"");
    return m_qemu.waitForStarted() && waitForBoot();
}

bool Guest::waitForBoot()
{
    return readUpTo("booted\n").has_value();
}

void Guest::cutPower()
{
    m_qemu.kill();
    m_qemu.waitForFinished();
}

QString Guest::run(const QString &command)
{
    send("{ " + command + "\n} </dev/null 2>&1; echo '<end>'");
    return readUpTo("<end>\n").value_or("The guest does not answer.").trimmed();
}

void Guest::send(const QString &command)
{
    m_qemu.write(command.toUtf8() + '\n');
}

std::optional<QString> Guest::readUpTo(const QByteArray &mark)
{
    for (const QDeadlineTimer deadline(5min); !m_unread.contains(mark);) {
        if (!m_qemu.waitForReadyRead(int(deadline.remainingTime())))
            return std::nullopt;
        m_unread += m_qemu.readAllStandardOutput();
    }
    const QByteArray text = m_unread.first(m_unread.indexOf(mark));
    m_unread.remove(0, text.size() + mark.size());
    return QString::fromUtf8(text);
}
