#include "common/sizes.h"

#include "common/messages.h"
#include "common/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *allocate(size_t count, size_t size)
{
    // Linux grants more than it has, and kills the program that then uses it.
    const double bytes = (double)count * (double)size;
    void *memory =
        bytes <= physical_memory() / 2 ? calloc(larger(count, 1), larger(size, 1)) : NULL;
    if (!memory)
        fail("the job is too large for this machine's memory: one array would take %.0f MiB",
             bytes / MIB);
    return memory;
}

char *formatted(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("out of memory");
    return text;
}
