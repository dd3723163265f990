// The loop around an application's work, which --time repeats and measures:
//
//     while (another_round())
//         work();
#pragma once

#include <stdbool.h>
#include <stddef.h>

// 0 for one round and no report.
extern size_t timed_rounds;

// Says that the job has `count` parts, such as pages, each with a loop of its own. Progress then
// covers them all, and their times are added.
void timing_expect_parts(size_t count);

bool another_round(void);
void timing_add_launch(double seconds);
