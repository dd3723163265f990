/* Makes one text of a source and the files that it includes. */
#pragma once
#include "base/fields.h"

/* `unit` has the UNIT_ fields of protocol/rewriting.h, or only the order if it includes nothing.
 * Macros and conditionals stay, and #line directives keep each line's place. An #include that the
 * unit's device did not take is left out. */
void flatten_unit(struct span unit, struct text *out);
