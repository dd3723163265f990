/* These must be the plain functions, not the checking or the 64-bit macros for them. */
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#include "inject/opened.h"

#include "inject/linux/preload/drivers.h"
#include "inject/linux/preload/next.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static void note(const char *path, bool was_read)
{
    if (!was_read)
        return;
    if (ends_in(path, ".icd"))
        enter_driver_of(path);
    note_opened(path);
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
