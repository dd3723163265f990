/* Finds preprocessed tokens again in the text that the user wrote. */
#pragma once
#include "protocol/manifest.h"
#include "rewrite/source/unit.h"

/* "file:line" */
const char *line_of(const struct unit *unit, int token);

/* Where the tokens from `first` to `last` were written. What came out of a macro is placed at the
 * macro's use. */
struct source_place locate(struct unit *unit, int first, int last);
