/* Python's frames in a stack of the layer's, and whose code each is. */
#pragma once
#include "base/json.h"

bool has_python_frames(const json_t *stack);

/* Appends the name of the installed package that has this file: "python" for the standard library,
 * and "generated" for code that has no file. False for the user's own. */
bool add_package_name(struct text *name, const char *path);

/* The same for the frame at `index`, which may be a native one. */
bool add_package_of_frame(struct text *name, const json_t *stack, size_t index);

/* The index of the innermost frame of the user's own Python, or the size of the stack. */
size_t first_own_python_frame(const json_t *stack);

/* A file's name as a finding gives it. */
json_t *shown_python_path(const char *path);

/* The "host" of such a stack: the user's own frames, and then those of packages, which are marked
 * with their "package". `symbolise_native` gives the frames of a stack with no Python in it. */
json_t *python_host(const json_t *stack, json_t *(*symbolise_native)(const json_t *));
