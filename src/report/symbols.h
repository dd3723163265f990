/* Turns return addresses into the host's functions and lines. */
#pragma once
#include "base/json.h"

/* [{function, file, line, module}] for a stack of [{module, offset}], innermost first and up to
 * `main`. Where there is no debug information, `file` is empty and `line` is 0. */
json_t *symbolise(const json_t *stack);

/* The host of a replay is clsan's own. Its lines would mean nothing to the user, so it has none. */
bool is_the_replayer(const char *module);

/* Whether a frame's function is named, and belongs neither to the C++ library nor to OpenCL's C++
 * bindings. */
bool has_own_function(const json_t *frame);

/* For frames that have no lines: appends the innermost few functions, and their modules. */
void add_calling_functions(struct text *out, const json_t *frames);
