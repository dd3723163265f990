/* Most groups of a launch are outside the sample whose local memory is watched. On a GPU they take
 * a second copy of the kernel's statements, from which the compiler can drop all that watching. */
#pragma once
#include "rewrite/emit/frame.h"

/* Emits the statements of a launched kernel, which is not in lockstep, and then `ending`. */
void emit_with_fast_lane(struct frame *frame, const struct node *statements, const char *ending,
                         struct text *out);
