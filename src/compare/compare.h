/* The work of `clsan compare`, `reduce` and `export`. `given` names a capture as a user may: by its
 * folder, by its capture.json, or by a folder that holds it alone. `seconds` is for each run. */
#pragma once
#include "base/json.h"
#include "supervise/parts.h"

/* Also gives its folder's absolute path. On failure it says why, and exits. */
json_t *open_given_capture(const char *given, struct path *folder);

/* These print a comparison and give its JSON; or NULL, if none could be made. `devices` is "A,B",
 * or NULL for the first two. */
json_t *compare_capture(const char *given, double seconds);
json_t *compare_program(char **program, const char *devices, const char *captures, double seconds);

/* These give the exit status. `output` may be NULL. */
int export_capture(const char *given, const char *to, double seconds);
int reduce_capture(const char *given, const char *output, double seconds, double total_seconds);

/* For each source that it proposes, C-Vise runs `clsan reduce` again, with the path of a file in
 * this variable. The file holds a `struct goal`. */
#define GOAL_VARIABLE "CLSAN_REDUCE_GOAL"
int test_reduction_step(const char *goal_path);
