#include "os/clock.h"

#include <sched.h>
#include <time.h>

int64_t os_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void os_sleep(unsigned microseconds)
{
    if (microseconds)
        nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000L}, NULL);
    else
        sched_yield();
}
