/* Judges one source that C-Vise proposes. A `goal` says how the capture's own source fails. */
#pragma once
#include "base/json.h"

#define SOURCE_FILE "kernel.cl"

/* Whether Clang finds no error and no undefined behaviour in the file at `source`. */
bool passes_lint(const json_t *capture, const char *source);

/* Whether that file is valid, and fails as the goal says. */
bool shows_fault(const json_t *goal, const json_t *capture, const char *source);

/* The same for SOURCE_FILE in the working directory, as an exit status. */
int take_step(const char *goal_text);
