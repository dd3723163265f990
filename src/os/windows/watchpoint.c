/* Windows tells of a watchpoint only by an exception, which the program's own handlers and its
 * debugger would see. So it allows none. */
#include "os/watchpoint.h"

#include <stddef.h>

struct os_watchpoint *os_watch(const void *byte)
{
    (void)byte;
    return NULL;
}

void os_unwatch(struct os_watchpoint *watchpoint)
{
    (void)watchpoint;
}

void *os_next_access(struct os_watchpoint *watchpoint)
{
    (void)watchpoint;
    return NULL;
}

bool os_may_overread(void *code)
{
    (void)code;
    return false;
}
