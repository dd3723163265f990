/* A finding's "values", "kernel_stack" and "launch", in words. Each function appends nothing where
 * nothing is known. */
#pragma once
#include "base/json.h"

/* "here at = 4032, side = 64" */
void add_values(struct text *out, const json_t *finding);

/* "in `sample`, called at kernel.cl:34", for each frame of the kernel's stack but the outermost. */
void add_call(struct text *out, const json_t *finding, size_t frame);

/* ", with side = 64", for the launch's arguments that are passed by value. */
void add_arguments(struct text *out, const json_t *finding);
