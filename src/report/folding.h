/* One cause, one finding.
 *
 * Each place stays a finding of its own in a report, and is counted, merged and suppressed as one.
 * Of those that are not suppressed and have the same "fold_key", the first lists the others in its
 * "folded". They have the flag "is_folded", and are shown only as a part of it. */
#pragma once
#include "report/report.h"

/* For a finding that is new to the report. Gives whether it went under an earlier one. */
bool fold(struct report *report, json_t *finding);

/* For one that is a repeat of `earlier`: what has its cause then goes where that has gone. */
void fold_alike(struct report *report, const json_t *finding, const json_t *earlier);

/* Appends "2 more places have this cause: `b[i]` at line 5, ...", if any do. */
void add_folded_places(struct text *out, const json_t *finding);
