#pragma once

// Ways to leave the whole process without something, for as long as an object exists.

#include <QtGlobal>

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <vector>

namespace Testing {

/// Takes every descriptor but a few.
class DescriptorShortage
{
public:
    explicit DescriptorShortage(int left = 0)
    {
        getrlimit(RLIMIT_NOFILE, &m_usual);
        const rlimit lowered{std::min<rlim_t>(m_usual.rlim_cur, 256), m_usual.rlim_max};
        setrlimit(RLIMIT_NOFILE, &lowered);
        for (int taken = 0; (taken = open("/dev/null", O_RDONLY | O_CLOEXEC)) != -1;)
            m_taken.push_back(taken);
        for (; left > 0; --left) {
            close(m_taken.back());
            m_taken.pop_back();
        }
    }

    ~DescriptorShortage()
    {
        for (const int taken : m_taken)
            close(taken);
        setrlimit(RLIMIT_NOFILE, &m_usual);
    }
    Q_DISABLE_COPY_MOVE(DescriptorShortage)

private:
    rlimit m_usual{};
    std::vector<int> m_taken;
};

/// No new thread starts, because none can have its stack. Unlike RLIMIT_NPROC, this binds root too.
class ThreadShortage
{
public:
    ThreadShortage()
    {
        pthread_getattr_default_np(&m_usual);
        pthread_attr_t impossible;
        pthread_attr_init(&impossible);
        pthread_attr_setstacksize(&impossible, std::size_t(1) << 60);
        pthread_setattr_default_np(&impossible);
        pthread_attr_destroy(&impossible);
    }

    ~ThreadShortage()
    {
        pthread_setattr_default_np(&m_usual);
        pthread_attr_destroy(&m_usual);
    }
    Q_DISABLE_COPY_MOVE(ThreadShortage)

private:
    pthread_attr_t m_usual{};
};

} // namespace Testing
