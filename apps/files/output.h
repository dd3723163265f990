// Files that are being written. Each is written under another name, and all take their own names at
// `outputs_commit`. A failure or a signal before then leaves what was there untouched.
#pragma once

#include <stdio.h>

struct output {
    char *path;
    FILE *stream;
    char *target, *temporary;
    struct output *next;
};

// Open an output before the work, so that a path that cannot be written fails at once.
struct output *output_open(const char *path);
void output_write(struct output *output, const void *data, size_t bytes);
void output_seek(struct output *output, size_t offset);

// The one that was opened last.
const struct output *output_latest(void);

// Closes and frees every output.
void outputs_commit(void);
