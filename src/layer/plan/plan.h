/* What is known of a launch before it runs: its twin, its arguments, the bytes that it can touch,
 * and which of its checks cannot fail.
 *
 * A kernel has a planner for each device, which keeps the latest plan. Most launches are like the
 * last, and several observers ask about each, so only what has changed is worked out again. For all
 * but plan_release the caller has the kernel's lock. */
#pragma once
#include "layer/plan/arguments.h"
#include "layer/plan/proofs.h"
#include "layer/twins/variants.h"

struct plan {
    struct kernel *kernel;
    struct twin *twin;                 /* held; NULL only for lack of memory */
    const struct signature *signature; /* in its manifest */
    struct range range;
    unsigned launches;                 /* so far with this range */
    struct launch_argument *arguments; /* one for each of the kernel's */
};

struct planner {
    struct object object;
    cl_device_id device;
    struct plan plan;
    const struct solved *solved; /* of the plan; NULL while that is out of date */
    struct twin_kernel twin_kernel;

    /* The rest is for plan.c. */
    size_t surveyed_at; /* a count of changes, or 0 */
    struct text givens; /* for each argument */
    struct solved latest;
};

/* The kernel's own, which lasts as long as that is alive; or NULL for lack of memory. */
struct planner *planner_for(struct kernel *kernel, cl_device_id device);

/* Brings its plan up to date, for the arguments as they are set. Gives NULL, or why no twin can run
 * the launch; then only the plan's twin is known. */
const char *plan_launch(struct planner *planner, const struct range *range);

/* Counts a launch of its plan. A kernel's first goes on from the count of the twin's latest, if
 * that had the same range. */
void planner_count_launch(struct planner *planner);

/* Forgets its twin, for which there is now another. */
void planner_reset(struct planner *planner);

/* The planner's plan, brought up to date; or NULL if no twin can run the launch. */
const struct plan *plan_of(struct kernel *kernel, cl_device_id device, const struct range *range);

/* The footprint of each argument, which last while the caller has the lock; or NULL. */
const struct footprint *plan_footprints(struct kernel *kernel, cl_device_id device,
                                        const struct range *range);

/* Makes a launch's own copy, which holds its arguments' objects. `to` has its kernel and room for
 * its arguments. The second drops those objects, and keeps the twin. */
void plan_copy(struct plan *to, const struct plan *from, bool with_arguments);
void plan_release(struct plan *plan);

/* The name of one of the kernel's parameters, in a plan that was not refused. */
const char *argument_name(const struct plan *plan, size_t index);

unsigned long long items_in(const struct range *range);
