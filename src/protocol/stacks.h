/* A kernel's call stack, as the "kernel_stack" of a finding. */
#pragma once
#include "protocol/manifest.h"

/* Appends the frames of a place in a function: its macros, and then the function. */
void add_frames(json_t *stack, const struct manifest *manifest, uint32_t function,
                const struct source_place *place);

/* That of a site, if only one chain of calls leads there from the kernel; else NULL. */
json_t *only_stack_of(const struct manifest *manifest, const char *kernel, const struct site *site);
