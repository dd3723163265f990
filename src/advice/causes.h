/* What the files of this folder share. Times are in nanoseconds. */
#pragma once
#include "finding/finding.h"
#include "report/times.h"

/* The launches of one kernel with one range, which take much of the run's time. */
struct hot_launch {
    const struct activity *activity;
    double items, group; /* `group` is 0 if the driver chooses */
    double groups, units, multiple;
    bool is_cpu;
    double time;     /* of one launch with the first one's arguments */
    bool is_checked; /* that time is a twin's, and is not to be quoted */
    json_t *survey;  /* see rewrite/survey/survey.h; may be NULL */
    json_t *advice;
};

void advise_on_range(const struct hot_launch *hot);
void advise_on_code(const struct hot_launch *hot);

/* Adds a note whose message begins with the kernel's name and ends with its time. `cause` keeps it
 * apart from other advice at that place. */
json_t *advise(const struct hot_launch *hot, const char *cause, const char *format, ...)
    PRINTF_LIKE(3);

/* A test of program/speeds.cl. */
struct test {
    size_t bytes, struct_bytes, range[3], groups[2];
};

/* For each work-item; zeros if the test did not run. */
struct speeds {
    double slow, fast;
};

/* Runs a test on the launch's device, unless the cache has its result. The rest is its options. */
struct speeds measure(const struct hot_launch *hot, const struct test *test, const char *format,
                      ...) PRINTF_LIKE(3);

/* Runs one of clsan's other programs under a time limit. `output` is empty if it fails. */
bool run_part(const char *const *arguments, struct span input, struct text *output);
