/* Finds preprocessed tokens again in the text that the user wrote. */
#pragma once
#include "protocol/manifest.h"
#include "rewrite/source/unit.h"

/* The name that a report gives the file of a token. */
const char *file_of_token(const struct unit *unit, int token);

/* Where the tokens from `first` to `last` were written. What came out of a macro is placed at the
 * macro's use. */
struct source_place locate(struct unit *unit, int first, int last);
