/* Looks at what is unset, behind the program's own commands: to warn of a read-back that takes
 * elements which nothing wrote, and to free a bitmap that has become empty. The caller has
 * `init_lock`. */
#pragma once
#include "layer/shadows/init_state.h"

/* For a read, or a map for reading, that has not been enqueued yet. NULL if all of it is set. */
struct scan *scan_begin(const char *function, struct init_state *state, const struct box *box,
                        const struct command_order *order);

/* Once it has been, or has failed to be. It takes NULL. */
void scan_submit(struct scan *scan, bool is_made);

/* For a launch that may have written with the bitmap. */
void scan_after_launch(struct init_state *state, cl_command_queue queue, cl_event launch);

/* Deals with those whose bitmaps have come. It takes the lock itself. `has_waited` says that the
 * program has just waited. False if the launch of one is over, and its bitmap is on its way. */
bool collect_scans(bool has_waited);
