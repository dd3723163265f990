#include "common/timing.h"

#include "common/messages.h"
#include "common/sizes.h"
#include "common/system.h"

#include <math.h>
#include <stdio.h>

size_t timed_rounds;

struct times {
    double in_kernels, in_all, longest;
    size_t launches;
};

static size_t parts = 1, parts_done, rounds_begun;
static double round_started;
static struct times current, shortest, total;

void timing_expect_parts(size_t count)
{
    parts = count;
}

void timing_add_launch(double seconds)
{
    current.in_kernels += seconds;
    current.longest = fmax(current.longest, seconds);
    current.launches++;
}

static void finish_part(void)
{
    total.in_kernels += shortest.in_kernels;
    total.in_all += shortest.in_all;
    total.longest = fmax(total.longest, current.longest);
    total.launches += current.launches;
    rounds_begun = 0;
    if (++parts_done < parts)
        return;
    progress_end();
    if (timed_rounds)
        fprintf(stderr, "%.4f ms in kernels, %.4f ms in all; %zu launches, the longest %.4f ms\n",
                1e3 * total.in_kernels, 1e3 * total.in_all, total.launches, 1e3 * total.longest);
}

bool another_round(void)
{
    const size_t rounds = larger(timed_rounds, 1);
    if (rounds_begun) {
        shortest.in_kernels = fmin(shortest.in_kernels, current.in_kernels);
        shortest.in_all = fmin(shortest.in_all, seconds_now() - round_started);
    } else {
        shortest = (struct times){.in_kernels = INFINITY, .in_all = INFINITY};
    }
    if (!rounds_begun && !parts_done) {
        progress_start(NULL);
        progress_divide((double)parts * (double)rounds);
    }
    if (rounds_begun++ == rounds) {
        finish_part();
        return false;
    }
    current = (struct times){0};
    round_started = seconds_now();
    return true;
}
