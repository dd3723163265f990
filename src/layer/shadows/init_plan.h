/* Decides which buffers of a launch need their init shadow, and notes what the launch writes. */
#pragma once
#include "layer/shadows/shadows.h"

/* For a launch whose race shadows are planned. It completes `init_regions`. */
void plan_init_shadows(struct shadows *shadows, const struct plan *plan);

/* Sets the bitmaps that the kernel's variant takes, as its arguments from `index` on. */
cl_int bind_init_shadows(struct shadows *shadows, const struct plan *plan,
                         const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue);

/* Once the driver has taken the twin's launch. */
void note_writes(const struct shadows *shadows, const struct plan *plan, cl_command_queue queue,
                 cl_event launch);

/* For a launch of the original, after which all that it could reach counts as written. `kernel` is
 * NULL if it is not known. */
void note_unseen_writes(struct kernel *kernel, cl_command_queue queue);
