/* Puts a launch's faults in order, and tells which of them have one cause. In doubt they have two.
 * docs/reports.md gives the rules. */
#pragma once
#include "layer/wording/wording.h"

struct sorted_fault {
    struct fault fault;
    uint64_t order;
    const struct fault *first; /* of those with its cause; it may be its own */
};

/* Sorts an array of these, which need only their `fault`, so that a cause comes before its
 * consequences; and fills in the rest. */
void find_causes(struct text *faults);

/* Gives the finding of one of them its "fold_key" and its "also": see finding/finding.h. */
void name_cause(json_t *finding, const struct sorted_fault *one, const struct text *faults);
