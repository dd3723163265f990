/* These must be the plain functions, not the checking or the 64-bit macros for them. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "os/preloaded/opened.h"

#include "inject/linux/preload/drivers.h"
#include "inject/linux/preload/next.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

EXPORTED struct opened clsan_opened;

static bool ends_in(const char *path, size_t length, const char *ending)
{
    return length >= strlen(ending) && !strcmp(path + length - strlen(ending), ending);
}

/* Drivers and interpreters open many of these, which would push the kernels out. */
static bool is_no_source(const char *path, size_t length)
{
    static const char *const endings[] = {".pyc", ".so", ".icd", ".bc"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (ends_in(path, length, endings[i]))
            return true;
    return !strncmp(path, "/sys/", 5) || !strncmp(path, "/proc/", 6) || !strncmp(path, "/dev/", 5);
}

static void note(const char *path, bool was_read)
{
    if (!was_read)
        return;
    const size_t length = strlen(path);
    if (ends_in(path, length, ".icd"))
        enter_driver_of(path);
    if (length < OPENED_LONGEST && !is_no_source(path, length))
        memcpy(clsan_opened.paths[clsan_opened.count++ % OPENED_KEPT], path, length + 1);
}

#define WRAP_OPEN(name)                                                           \
    EXPORTED int name(const char *file, int oflag, ...)                           \
    {                                                                             \
        va_list rest;                                                             \
        va_start(rest, oflag);                                                    \
        const bool creates = oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE; \
        const mode_t mode = creates ? va_arg(rest, mode_t) : 0;                   \
        va_end(rest);                                                             \
        const int descriptor = NEXT(name)(file, oflag, mode);                     \
        note(file, descriptor >= 0 && (oflag & O_ACCMODE) != O_WRONLY);           \
        return descriptor;                                                        \
    }

#define WRAP_FOPEN(name)                                         \
    EXPORTED FILE *name(const char *filename, const char *modes) \
    {                                                            \
        FILE *stream = NEXT(name)(filename, modes);              \
        note(filename, stream && *modes == 'r');                 \
        return stream;                                           \
    }

WRAP_OPEN(open)
WRAP_OPEN(open64)
WRAP_FOPEN(fopen)
WRAP_FOPEN(fopen64)
