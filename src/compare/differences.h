/* How the results of two runs of a capture differ. */
#pragma once
#include "base/json.h"

enum likeness { LIKE_SAME, LIKE_ROUNDED, LIKE_APART };

struct difference {
    enum likeness likeness;
    unsigned long long count, total; /* of the values that differ, and of all */
    unsigned long long most_ulps;
    bool has_integers; /* among those that differ */
    char first[240];   /* the first of the worst kind, such as "out[3]: 1.5, not 1.25 (2 ULPs)" */
};

/* A run's results: a folder with a file for each memory object's number, or the capture's own. */
struct results {
    const char *folder;
    bool is_capture;
};

/* Padding is left out. Where the kernel `uses_floats`, a few integers that are off by one count as
 * rounded. */
struct difference compare_results(const json_t *capture, struct results found,
                                  struct results expected, bool uses_floats);
