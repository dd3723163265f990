#include "common/system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

const char *program_name(void)
{
    return program_invocation_short_name;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double physical_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

double room_beside(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) || !disk.f_blocks ? INFINITY
                                                  : (double)disk.f_bavail * (double)disk.f_frsize;
}

bool is_out_of_room(void)
{
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
}

const char *file_name(const char *path)
{
    return basename(path);
}

char *real_path(const char *path)
{
    return realpath(path, NULL);
}

FILE *create_unique(char *path)
{
    const int descriptor = mkostemp(path, O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
}

void inherit_permissions(FILE *stream, const char *path)
{
    struct stat about;
    const mode_t mask = umask(0);
    umask(mask);
    // Not every file system has permissions.
    fchmod(fileno(stream), stat(path, &about) ? 0666 & ~mask : about.st_mode & 0777);
}

bool make_empty(FILE *stream)
{
    return !fseeko(stream, 0, SEEK_SET) && !ftruncate(fileno(stream), 0);
}

bool replace_file(const char *from, const char *to)
{
    return !rename(from, to);
}

static void (*cleaner)(void);

static void on_signal(int number)
{
    cleaner();
    signal(number, SIG_DFL);
    raise(number);
}

void before_fatal_signals(void (*clean_up)(void))
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    cleaner = clean_up;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (signal(fatal[i], on_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    // The write then fails, and says why.
    signal(SIGXFSZ, SIG_IGN);
}
