/* Judges one source that C-Vise proposes. */
#pragma once
#include "supervise/replay.h"

#define SOURCE_FILE "kernel.cl"

struct build {
    int device; /* -1 for no build */
    enum mode mode;
};

/* How the capture's own source fails. */
struct goal {
    const char *capture; /* its folder */
    struct build suspect, sound;
    enum outcome outcome; /* this and the next three as in the suspect's replay */
    int signal;
    bool has_built, is_compiling, uses_floats;
    bool is_invalid; /* Clang objects to it already */
    double seconds;
};

/* Appends the value of GOAL_VARIABLE. */
void add_goal(struct text *out, const struct goal *goal);

/* Whether Clang finds no error and no undefined behaviour in the file at `source`. */
bool passes_lint(const json_t *capture, const char *source);

/* Whether that file is valid, and fails as the goal says. */
bool shows_fault(const struct goal *goal, const json_t *capture, const char *source);
