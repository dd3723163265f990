/* The names that a program's conditional directives depend on. `files` are names and texts in
 * turn. */
#pragma once
#include "base/fields.h"
#include "rewrite/source/dialect.h"

/* Those that the driver was not asked about, as a list of fields. `log` is the preprocessor's,
 * whose -Wundef names what macros have expanded to. */
struct span assumed_names(const struct dialect *dialect, struct span source, struct span files,
                          const char *log);

/* Whether an #if takes a name's value, and not only whether it is defined. */
bool is_value_tested(const char *name, struct span source, struct span files);
