/* Turns return addresses into the host's functions and lines. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* [{function, file, line, module}] for a stack of [{module, offset}], innermost first and up to
 * `main`. Where there is no debug information, `file` is empty and `line` is 0. */
json_t *symbolise(const json_t *stack);

/* The host of a replay is clsan's own. Its lines would mean nothing to the user, so it has none. */
bool is_the_replayer(const char *module);
