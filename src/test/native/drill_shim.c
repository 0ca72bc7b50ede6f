/*
 * Preloaded into the agent by the drills, so that they can move its wall clock and block a file without touching the
 * machine. It maps the file that DRILL_SHIM names: seconds to add to the wall clock, then a file whose open() waits.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

typedef struct { volatile int64_t seconds; char blocked[1024]; } Control;

static Control unset, *control = &unset;

__attribute__((constructor)) static void attach(void) {
    const char *name = getenv("DRILL_SHIM");
    int file = name ? syscall(SYS_openat, AT_FDCWD, name, O_RDONLY) : -1;
    if (file < 0) abort();
    control = mmap(NULL, sizeof *control, PROT_READ, MAP_SHARED, file, 0);
    close(file);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, time);
    if (result == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) time->tv_sec += control->seconds;
    return result;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    return 0;
}

/* By whichever path it is reached. */
static int is_blocked(const char *path) {
    struct stat opened, blocked;
    return control->blocked[0] && !stat(path, &opened) && !stat(control->blocked, &blocked) &&
           opened.st_dev == blocked.st_dev && opened.st_ino == blocked.st_ino;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    while (is_blocked(path)) usleep(20000);
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
