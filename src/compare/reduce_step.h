/* Tests one source that C-Vise proposes. */
#pragma once
#include "compare/comparison.h"

#define SOURCE_FILE "kernel.cl"

struct build {
    int device; /* -1 for no build */
    enum mode mode;
};

/* How the capture's own source fails. It goes to other processes as it is, so it has no pointer. */
struct goal {
    struct path folder;
    struct build suspect, trusted;
    enum outcome outcome; /* this and the next three as in the suspect's replay */
    int signal;
    bool has_built, is_compiling, uses_floats;
    bool is_invalid; /* Clang objects to it already */
    double seconds;
};

/* Whether the command succeeds within a minute. */
bool succeeds(const char *const *arguments);

/* Whether Clang finds no error and no undefined behaviour in the file at `source_path`. */
bool passes_lint(const struct comparison *comparison);

/* Whether that file is valid, and fails as the goal says. */
bool shows_fault(const struct comparison *comparison, const struct goal *goal);
