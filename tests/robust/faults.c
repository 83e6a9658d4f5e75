// Preloaded into accord. It stops the clock, so that two runs write the same bytes, and counts
// the steps that change a file. At step FAULT_AT it creates FAULT_SEEN, and then either kills the
// process or, with FAULT_FULL, fails this write and every later one as a full disk does.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int steps, at, full;

__attribute__((constructor)) static void start(void) {
    at = atoi(getenv("FAULT_AT"));
    full = getenv("FAULT_FULL") != NULL;
    unsetenv("LD_PRELOAD");
}

static int is_due(void) {
    if (at == 0 || __sync_add_and_fetch(&steps, 1) < at) return 0;
    mkdir(getenv("FAULT_SEEN"), 0700);
    return 1;
}

static void step(void) {
    if (!full && is_due()) raise(SIGKILL);
}

static int is_file(int fd) {
    struct stat about;
    return fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
}

ssize_t write(int fd, const void *bytes, size_t count) {
    if (!is_file(fd) || !is_due()) return REAL(write)(fd, bytes, count);
    REAL(write)(fd, bytes, count / 2);
    if (!full) raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

int rename(const char *from, const char *to) {
    step();
    return REAL(rename)(from, to);
}

int unlink(const char *path) {
    step();
    return REAL(unlink)(path);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_REALTIME) return REAL(clock_gettime)(clock, time);
    *time = (struct timespec){.tv_sec = 1800000000};
    return 0;
}
