/* A capture's runs on every device and in every mode, and what they show. */
#pragma once
#include "compare/devices.h"
#include "compare/differences.h"
#include "supervise/replay.h"

enum { MOST_ROWS = 64 };

enum verdict {
    VERDICT_UNDECIDED,
    VERDICT_AGREE,
    VERDICT_ROUNDING,
    VERDICT_DRIVER,
    VERDICT_PROGRAM
};

struct row {
    struct replay replay; /* its device is -1 for the results that the capture holds */
    const char *device;
    struct difference difference; /* from the reference */
};

struct comparison {
    const char *folder; /* an absolute path */
    const json_t *capture;
    double seconds;

    struct row rows[MOST_ROWS];
    size_t count;
    const struct row *reference; /* what most rows agree with; NULL if none has results */
    struct replay check;
    struct text source; /* of all units */
    bool uses_floats;

    enum verdict verdict;
    json_t *evidence;                  /* sentences */
    const struct row *suspect, *sound; /* for VERDICT_DRIVER; the second may be NULL */
};

/* Runs the capture in `folder` on all devices, for at most `seconds` each time. */
struct comparison *compare(const char *folder, const json_t *capture, double seconds);
void comparison_free(struct comparison *comparison);

/* The second half of that. */
void reach_verdict(struct comparison *comparison);

struct difference rows_differ(const struct comparison *comparison, const struct row *found,
                              const struct row *expected);

bool has_results(const struct comparison *comparison, const struct row *row);

/* Whether a finding is of behaviour that the language leaves undefined. */
bool is_undefined(const json_t *finding);

/* Whether a checked replay ran to its end, with every check applied. */
bool is_fully_checked(const struct replay *replay);

const char *verdict_name(enum verdict verdict);

/* The table, the verdict and its evidence, for a terminal or as JSON. */
void add_comparison(struct text *out, const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
