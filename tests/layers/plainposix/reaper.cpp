// Runs a command, and reaps its orphans at once, as init does on macOS and the BSDs. The first
// process of a container may never reap them.

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char *argv[])
{
    if (argc < 2 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return EXIT_FAILURE;
    const pid_t command = fork();
    if (command == 0) {
        execvp(argv[1], argv + 1);
        std::perror(argv[1]);
        _exit(EXIT_FAILURE);
    }
    int status = 0;
    for (pid_t ended = 0; (ended = wait(&status)) != -1;) {
        if (ended == command)
            return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    }
    return EXIT_FAILURE;
}
