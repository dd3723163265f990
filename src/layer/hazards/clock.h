/* Vector clocks. A *chain* is a run of commands that are each ordered after the one before, and are
 * numbered by its ticks. A clock has, for each chain, the last tick that comes at or before it. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { CHAINS = 32 };

struct clock {
    uint64_t ticks[CHAINS];
};

/* Makes `clock` come at or after `other`. */
static inline void clock_join(struct clock *clock, const struct clock *other)
{
    for (int i = 0; i < CHAINS; i++)
        if (other->ticks[i] > clock->ticks[i])
            clock->ticks[i] = other->ticks[i];
}

/* Whether `clock` comes at or after `other`. */
static inline bool clock_covers(const struct clock *clock, const struct clock *other)
{
    for (int i = 0; i < CHAINS; i++)
        if (other->ticks[i] > clock->ticks[i])
            return false;
    return true;
}
