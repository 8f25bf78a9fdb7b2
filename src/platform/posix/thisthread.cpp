#include "platform/thisthread.h"

namespace Steward::Platform {

namespace {

struct LastWords
{
    std::function<void()> speak;

    ~LastWords()
    {
        if (speak)
            speak();
    }
};

LastWords &lastWords()
{
    thread_local LastWords words;
    return words;
}

} // namespace

void watchThisThread()
{
    lastWords(); // the first thread_local to be made is the last to be destroyed
}

void callAfterThisThread(std::function<void()> ended)
{
    lastWords().speak = std::move(ended);
}

} // namespace Steward::Platform
