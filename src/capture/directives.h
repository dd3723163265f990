/* Finds the preprocessor's directives in OpenCL C, past comments and strings. */
#pragma once
#include "base/fields.h"

/* Set `rest` and zero the others to begin. Lines count from 1 in the text itself. */
struct directives {
    struct span rest;
    struct span whole; /* from the '#' to the end of its last line */
    const char *word;  /* what follows the '#' */
    int line, last_line;
};

bool next_directive(struct directives *at);

bool is_inclusion(const struct directives *at);

/* For `#line 12 "file"` and `# 12 "file" 1`, gives the number and else -1. If there is a name, it
 * replaces `file`. `flag`, which may be NULL, gets the number after that, or 0. */
long read_line_directive(const struct directives *at, struct text *file, int *flag);
