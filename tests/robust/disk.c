// Preloaded into accord. It logs each sync to DISK_LOG. With DISK_READ_ONLY, nothing
// below a `.git` can be created. DISK_ON_SYNC is a command that runs at the first sync.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

__attribute__((constructor)) static void start(void) { unsetenv("LD_PRELOAD"); }

static int synced(int fd) {
    static int count;
    char link[64], path[4096] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    readlink(link, path, sizeof path - 1);
    struct stat about;
    fstat(fd, &about);
    FILE *log = fopen(getenv("DISK_LOG"), "a");
    fprintf(log, "%llu %s\n", (unsigned long long)about.st_ino, path);
    fclose(log);
    if (getenv("DISK_ON_SYNC") && !count++) system(getenv("DISK_ON_SYNC"));
    return 0;
}

int fsync(int fd) { return synced(fd); }
int fdatasync(int fd) { return synced(fd); }

static int is_refused(const char *path) {
    if (!getenv("DISK_READ_ONLY") || !strstr(path, "/.git/")) return 0;
    errno = EROFS;
    return 1;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    return (flags & O_ACCMODE) != O_RDONLY && is_refused(path) ? -1 : REAL(open64)(path, flags, mode);
}

int mkdir(const char *path, mode_t mode) { return is_refused(path) ? -1 : REAL(mkdir)(path, mode); }
