/* Reads a compiler's log, and finds its places in the user's text. */
#pragma once
#include "base/json.h"

/* What a compiler was given. `headers` are names and texts in turn. */
struct compiled {
    const char *name; /* of the file that the source came from, or nothing */
    struct span source, headers;
};

/* Appends the message of a line that has a place, or else the line. Gives the place as a site, or
 * NULL. Files are looked for from the working directory. */
json_t *read_log_line(const char *line, const struct compiled *compiled, struct text *message);
