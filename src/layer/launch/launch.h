/* One launch, from its call until its results are in. */
#pragma once
#include "layer/launch/fault_buffer.h"
#include "layer/shadows/shadows.h"

struct launch {
    struct plan plan;                   /* its own copy, which holds its kernel too */
    struct launch_arguments *arguments; /* has those of the plan */
    struct shadows shadows;
    struct fault_buffer *faults; /* NULL if the original runs */
    struct stack stack;
    unsigned long long number; /* in the run, from 1 */
    struct text values;        /* of its arguments, if the twin runs: see wording/launch.h */
    uint64_t time;             /* see tracing/changes.h */
    json_t *findings;          /* of its faults, that are about to be sent; or NULL */
    cl_device_id device;
    cl_event ran;
    bool is_untimed;          /* `ran` is then an earlier launch's */
    bool is_partial;          /* a finding has said that some of it is not checked */
    unsigned long long *told; /* for each record, 1 + the count that was sent while it ran */

    /* For watchdog.c. */
    double slowdown; /* that its checks may cause */
    double made_at;
    double running_since; /* or 0 */
    bool is_named, is_stopped, is_hung, is_aborted;

    struct launch *prev, *next;
};

/* For the call that this thread is in. NULL for lack of memory. */
struct launch *launch_new(struct kernel *kernel, cl_device_id device, const struct range *range);

/* Gives it its plan, its shadows and its fault buffer, and leaves the planner's twin kernel
 * with all of its arguments set. The result is NULL, or why it could not. The caller has the
 * kernel's lock. */
const char *prepare_launch(struct launch *launch, struct planner *planner, cl_command_queue queue);

/* For two that were made. If their plans have the same arguments, the first gives up its own array
 * for the other's. That frees no object, since the other holds them all. */
bool share_arguments(struct launch *launch, const struct launch *other);

/* Releases the arguments, the shadows and the fault buffer of one that is not yet watched. */
void launch_unbind(struct launch *launch);

void launch_free(struct launch *launch);

static inline const char *launch_name(const struct launch *launch)
{
    return text_string(&launch->plan.kernel->name);
}

/* Sends a finding about a launch of the named kernel, which `key` tells from others of its kind. */
void send_about_launch(json_t *finding, const char *kernel, const struct stack *stack,
                       const char *key);

/* The same for this launch, whose number, range and arguments it adds. A `key` of NULL leaves the
 * finding's own. */
void send_launch_finding(json_t *finding, const struct launch *launch, const char *key);

/* Sends an `unchecked` finding that says why a launch ran as the original, or in part unchecked.
 * The launch is partial from then on. `site` may be NULL. */
void note_unchecked(struct launch *launch, const json_t *site, const char *format, ...)
    PRINTF_LIKE(3);

/* Counts a launch that no twin can take the place of, and says why. */
void count_foreign_launch(cl_kernel handle, const char *reason);

/* The findings of a launch's faults are sent together, since they share the rerun that gets their
 * values. The first takes the finding. */
void hold_finding(struct launch *launch, json_t *finding);
void send_held_findings(struct launch *launch, bool is_over);
