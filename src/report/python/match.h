/* Finds a line of a kernel's source in the files that it may have come from.
 *
 * Python programs indent their kernels, join them from pieces, and fill in values with %, format()
 * or a template engine. So lines are compared without spaces and braces, a placeholder stands for
 * anything, and the lines around decide between those that fit. */
#pragma once
#include "base/text.h"

struct text_line {
    const char *start;
    size_t length;
    size_t pattern; /* where that is in `patterns` */
};

struct lines {
    struct text bytes, patterns;
    struct text list; /* of struct text_line */
};

/* It takes the bytes. `is_template` is for a file, and not for the source that was built. */
struct lines lines_new(struct text bytes, bool is_template);
void lines_free(struct lines *lines);

/* Lines count from 1. NULL if there is no such line. */
const struct text_line *line_at(const struct lines *lines, long long number);

struct wanted_line {
    const struct lines *source;
    long long number;
    size_t offset;      /* of the place in the line, in bytes */
    const char *marked; /* the text at the place; or nothing, and only whole lines are found */
};

/* How well a line fits. All zeros is not at all. */
struct fit {
    enum { FIT_NONE, FIT_BETWEEN_NEIGHBOURS, FIT_PART, FIT_WHOLE } kind;
    int context;     /* grows with the lines around it that fit too */
    long long first; /* the first of those lines in the file */
};

struct fit fit_of(const struct wanted_line *wanted, const struct lines *file, long long number);
