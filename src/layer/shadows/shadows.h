/* The shadow memory of one launch: see device/shadows.h. */
#pragma once
#include "layer/plan/plan.h"

/* What a launch does about the unset bytes of one argument. */
struct argument_init {
    bool wants_bitmap;
    bool is_filled;  /* all that the launch writes there is certainly set */
    bool gets_unset; /* unset values may be stored there */
    cl_mem bitmap;   /* retained, or NULL */
    cl_event ready;  /* the same */
};

/* Zero-initialise one to begin, and give it its `arguments`. */
struct shadows {
    uint64_t race_regions, init_regions; /* those that need each kind of shadow */
    const char *shortfall;               /* why it has no race shadows, if it needs them */
    bool is_sampled;                     /* only some groups have them for local memory */
    bool lacks_bitmap;

    struct text layout; /* a struct clsan_plan, and all that follows it */
    struct text areas;  /* see race_plan.c; there are some if global memory has a race shadow */
    size_t words;       /* of all its race shadows */
    struct race_buffer *race_buffer;
    cl_event cleared; /* retained, or NULL */

    struct argument_init *arguments; /* one for each of the kernel's */
    struct text waits; /* the events that the launch waits for, besides the program's */
};

/* Decides which regions need which shadows, and lays them out. */
void shadows_plan(struct shadows *shadows, const struct plan *plan);

/* Takes their memory, and sets it as the arguments of `kernel` from `index` on, if its variant has
 * such arguments. */
cl_int shadows_bind(struct shadows *shadows, const struct plan *plan,
                    const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue);

/* For when the launch is over, or was never made. It leaves them as new, but for the memory of
 * their texts, which the second frees. */
void shadows_release(struct shadows *shadows, cl_uint argument_count);
void shadows_free(struct shadows *shadows);
