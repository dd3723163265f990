/* What the user chose, as every process of the program sees it. */
#pragma once
#include "limits/profile.h"
#include "os/file.h"

enum { LONGEST_PATTERN = 4095, MOST_LAUNCH_RANGES = 32, MOST_CHOSEN_LAUNCHES = 16 };
enum { LONGEST_BUILD_OPTIONS = 4095 };

/* For a notice about a launch or a wait that is taking long. */
#define TIMEOUT_ADVICE "if a kernel never ends, --kernel-timeout=SECONDS will find its loop"

struct launch_range {
    uint64_t first, last;
};

struct settings {
    uint32_t checks; /* groups */
    bool skips_proofs, is_exhaustive;
    double kernel_timeout; /* in seconds; 0 for none */
    double watchdog;       /* the same; 0 for the default */

    struct profile profile; /* of --as-device */
    uint32_t device;        /* 1 + the number of the only one that the program sees, or 0 */

    char captures[OS_PATH_BYTES]; /* their folder, as an absolute path; or nothing */
    char captured_kernels[1024];  /* a pattern, or nothing */
    uint32_t capture_limit;       /* 0 for the default */
    double build_timeout;         /* in seconds; 0 for the default */

    /* For `clsan compare`. Each launch's checksums are added to the file, and the launches
     * with these numbers, which count from 1, are captured. */
    char digests[OS_PATH_BYTES];
    uint64_t chosen[MOST_CHOSEN_LAUNCHES];

    bool is_nested; /* clsan itself runs the program, so a crash is not examined */
    bool traces;    /* it does so to trace a launch, and each twin is a tracing twin */
    bool skips_values;

    /* The kernels to check; nothing for all. Their launches count from 1, and with no range
     * all are checked. */
    char kernels[LONGEST_PATTERN + 1];
    struct launch_range ranges[MOST_LAUNCH_RANGES];
    uint32_t range_count;

    char build_options[LONGEST_BUILD_OPTIONS + 1]; /* added to those of every build */

    bool breaks, halts, logs_calls;
    bool times_commands;
    bool draws_pictures; /* of the kernels' source, and of where their faults lie */
};
