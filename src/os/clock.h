/* A clock that never goes back, and is the same in all processes. */
#pragma once
#include <stdint.h>

int64_t os_nanoseconds(void);

static inline double os_seconds(void)
{
    return (double)os_nanoseconds() / 1e9;
}

/* A signal may end it early. With 0, it only lets other threads run. */
void os_sleep(unsigned microseconds);
