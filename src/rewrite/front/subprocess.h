/* Running Clang on files that exist only in memory. */
#pragma once
#include "rewrite/arena.h"

/* A path at which a child process can read `contents`. */
const char *memory_file(struct span contents);

/* Runs `arguments` with `input`. On success `output` is what it wrote, and else its errors. */
bool run_process(struct list arguments, struct span input, size_t limit, struct span *output);
