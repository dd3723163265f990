/* Which macros a run of preprocessed tokens came out of, for a kernel's call stack. */
#pragma once
#include "rewrite/source/unit.h"

/* Notes a directive of the user's text, if it is a #define. */
void note_definition(struct unit *unit, const struct token *directive, const char *file, int line);

/* The `macros` of a source_place, for the tokens from `first` to `last`, which came out of the use
 * of the macro `name`. The search goes into a macro inside that one where only it can have given
 * them. */
const char *macros_behind(const struct unit *unit, const struct token *name,
                          const struct token *first, const struct token *last);
