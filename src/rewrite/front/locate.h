/* Finds preprocessed tokens again in the text that the user wrote. */
#pragma once
#include "rewrite/front/unit.h"

#include <jansson.h>

/* The name that a report gives the file of a token. */
const char *file_of_token(const struct unit *unit, int token);

/* Adds "file", "line" and "column" to `place`, and the line itself, clipped, as "before", "marked"
 * and "after". What came out of a macro is placed at the macro's use. */
void locate(struct unit *unit, int first, int last, json_t *place);
