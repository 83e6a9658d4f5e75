/* Runs a shell line in a new controlling terminal, which stdin types into and stdout shows. */
#define _XOPEN_SOURCE 600
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void copy(int from, int to) {
    char buffer[4096];
    ssize_t count;
    while ((count = read(from, buffer, sizeof buffer)) > 0 && write(to, buffer, count) == count) {}
}

int main(int count, char **words) {
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    if (count != 2 || screen < 0 || grantpt(screen) || unlockpt(screen)) return 100;
    int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
    pid_t shell = fork();
    if (shell == 0) {
        close(screen);
        if (setsid() < 0 || ioctl(terminal, TIOCSCTTY, 0)) return 101;
        for (int stream = 0; stream < 3; stream++) dup2(terminal, stream);
        execl("/bin/sh", "sh", "-c", words[1], (char *)0);
        return 102;
    }
    close(terminal);
    pid_t typist = fork();
    if (typist == 0) {
        copy(0, screen);
        return 0;
    }
    copy(screen, 1);
    int status;
    if (shell < 0 || typist < 0 || waitpid(shell, &status, 0) < 0) return 103;
    kill(typist, SIGKILL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 104;
}
