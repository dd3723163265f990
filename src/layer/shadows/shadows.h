/* The shadow memory of one launch: see device/shadows.h. */
#pragma once
#include "layer/shadows/byte_set.h"
#include "layer/shadows/schedule.h"

/* A part of an argument's footprint, in the whole of its buffer or allocation. */
static inline struct byte_range bytes_of(const struct launch_argument *argument,
                                         struct extent extent)
{
    return (struct byte_range){argument->place + extent.start, argument->place + extent.end};
}

/* What a launch does about the unset bytes of one argument. */
struct argument_init {
    bool wants_bitmap;
    bool is_filled;                 /* all that the launch writes there is certainly set */
    bool gets_unset;                /* unset values may be stored there */
    cl_mem bitmap;                  /* retained, or NULL */
    cl_event ready;                 /* the same */
    struct init_state *copied_into; /* held, or NULL: see init_copies.h */
};

/* Zero-initialise one to begin, and give it its `arguments`. */
struct shadows {
    uint64_t race_regions, init_regions; /* those that need each kind of shadow */
    const char *shortfall;               /* why it has no race shadows, if it needs them */
    bool is_sampled;                     /* only some groups have them for local memory */
    bool lacks_bitmap;
    struct turn turn;

    struct text layout; /* a struct clsan_plan, and all that follows it */
    struct text areas;  /* see race_plan.c; there are some if global memory has a race shadow */
    size_t words;       /* of all its race shadows */
    struct race_buffer *race_buffer;
    cl_event cleared; /* retained, or NULL */

    struct argument_init *arguments; /* one for each of the kernel's */
    struct text waits; /* the events that the launch waits for, besides the program's */
};

/* Decides which regions need which shadows in the launch's turn, and lays them out. `checks_bounds`
 * says whether proofs have left it any such check, and `scope` is that of its call. */
void shadows_plan(struct shadows *shadows, const struct plan *plan, bool checks_bounds,
                  uint64_t scope);

/* Takes their memory, and sets it as the arguments of `kernel` from `index` on, if its variant has
 * such arguments. */
cl_int shadows_bind(struct shadows *shadows, const struct plan *plan,
                    const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue);

/* For when the launch is over, or was never made. It leaves them as new. */
void shadows_release(struct shadows *shadows, cl_uint argument_count);

/* Gives a list of `struct clsan_range` their race shadows. */
void add_svm_shadows(const struct shadows *shadows, struct text *ranges);

/* The offset in the whole of an argument's memory at which its race shadow starts, or 0. */
size_t race_shadow_start(const struct shadows *shadows, const struct launch_argument *argument);

/* Once the driver has taken the twin's launch. */
void note_writes(const struct shadows *shadows, const struct plan *plan, cl_command_queue queue,
                 cl_event launch);

/* For a launch of the original, after which all that it could reach counts as written. `kernel` is
 * NULL if it is not known. */
void note_unseen_writes(struct kernel *kernel, cl_command_queue queue);

/* The rest is for shadows.c. Race shadows are planned first: they also tell what is set in local
 * memory, and so decide that part of `init_regions`. */
void plan_race_shadows(struct shadows *shadows, const struct plan *plan);
void drop_race_shadows(struct shadows *shadows, const char *reason);
void plan_init_shadows(struct shadows *shadows, const struct plan *plan);
cl_int bind_init_shadows(struct shadows *shadows, const struct plan *plan,
                         const struct twin_kernel *kernel, cl_uint index, cl_command_queue queue);
