/* Preprocesses a program's source as its driver does, and makes a unit of it. libclang gives no
 * preprocessed text, so this is a C preprocessor. It follows Clang's wherever C leaves a choice. */
#pragma once
#include "base/fields.h"

/* `files` are names and texts in turn, which take the place of what is on disk. */
struct span preprocess(struct span macros, struct span order, struct span files);

/* The `lookups` of protocol/rewriting.h, for all that this process has preprocessed. */
struct span files_looked_for(void);

/* The names that it takes as undefined, as far as it gets. */
struct span names_assumed(struct span macros, struct span order, struct span files);

/* The same as the first, but on failure `result` is the first error, as a compiler's log has it. */
bool try_preprocess(struct span macros, struct span order, struct span files, struct span *result);
