/* A capture's runs on every device and in every mode, and what they show. */
#pragma once
#include "compare/devices.h"
#include "supervise/parts.h"
#include "supervise/replay.h"

enum { MOST_ROWS = 64 };

enum verdict {
    VERDICT_UNDECIDED,
    VERDICT_AGREE,
    VERDICT_ROUNDING,
    VERDICT_DRIVER,
    VERDICT_PROGRAM
};

/* How the results of two runs differ. */
struct difference {
    enum likeness { LIKE_SAME, LIKE_ROUNDED, LIKE_APART } likeness;
    unsigned long long count; /* of the values that differ */
    unsigned long long most_ulps;
    char first[240]; /* the first of the worst kind, such as "out[3]: 1.5, not 1.25 (2 ULPs)" */
    size_t memory, offset, size; /* of that value */
};

struct comparison {
    struct path folder; /* absolute */
    json_t *capture;
    double seconds;          /* for each run */
    const char *source_path; /* of a file that replaces the capture's source; or NULL */

    struct replay rows[MOST_ROWS]; /* the results that the capture holds are those of device -1 */
    size_t count;
    const struct replay *reference; /* what most rows agree with; NULL if none has results */
    struct difference differences[MOST_ROWS]; /* from the reference */
    struct replay check;
    struct text source; /* of all units, with their options */
    bool uses_floats;

    enum verdict verdict;
    json_t *evidence;                       /* sentences; NULL if no verdict was reached */
    const struct replay *suspect, *trusted; /* for VERDICT_DRIVER; the second may be NULL */
    json_t *divergence;                     /* as docs/compare.md has it; or NULL */
};

#define SCOPED_COMPARISON __attribute__((cleanup(comparison_free)))
#define SCOPED_REPLAY __attribute__((cleanup(replay_free)))

#define EACH_ROW(at, in) \
    for (const struct replay *at = (in)->rows; at < (in)->rows + (in)->count; at++)
#define difference_of(comparison, row) (&(comparison)->differences[(row) - (comparison)->rows])
#define mentions(comparison, word) (strstr(text_string(&(comparison)->source), word) != NULL)

/* Given the first part, runs the capture on all devices and fills in the rest. */
void compare(struct comparison *comparison);
void comparison_free(struct comparison *comparison);

/* The last step of compare. */
void reach_verdict(struct comparison *comparison);

/* After compare, where results differ: sets `divergence`, or adds to the evidence why not. */
void find_divergence(struct comparison *comparison);

/* One more run of the capture. */
struct replay replay_on(const struct comparison *comparison, int device, enum mode mode,
                        bool is_checked);

const char *device_of(const struct comparison *comparison, const struct replay *row);
bool has_results(const struct comparison *comparison, const struct replay *replay);

/* Padding is left out. Where the kernel uses floats, a few integers that are off by one count as
 * rounded. */
struct difference compare_results(const struct comparison *comparison, const struct replay *found,
                                  const struct replay *expected);

/* For two floating-point numbers of that size. */
bool is_within_rounding(const char *found, const char *expected, size_t size);

/* Whether both have results, and these differ by more than rounding. */
bool are_apart(const struct comparison *comparison, const struct replay *found,
               const struct replay *expected);

/* Whether a finding is of behaviour that the language leaves undefined. */
bool is_undefined(const json_t *finding);
bool is_overflow(const json_t *finding);

/* Whether a checked replay ran to its end, with every check applied. */
bool is_fully_checked(const struct replay *replay);

/* The table, the verdict and its evidence, for a terminal or as JSON. */
void add_comparison(struct text *out, const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
