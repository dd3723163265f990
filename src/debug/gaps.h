/* The steps that a long trace has dropped. To go there, the launch is run again, and another part
 * of the trace is kept. */
#pragma once
#include "debug/debugger.h"

/* Prints a line on which steps are kept, unless all are. Steps count from 1 for a user. */
void say_what_is_kept(const struct trace *trace);

/* Whether what comes next in that direction is missing. */
bool is_at_gap(const struct trace *trace, size_t moment, bool is_reversed);

void say_gap(const struct trace *trace, size_t moment, bool is_reversed);

/* At a gap, these two replace the trace. On failure they say why, and leave a valid moment.
 *
 * The first stays at the same place. */
bool record_beyond(struct debugger *debugger, bool is_reversed);

/* The second may skip steps: those that are at none of the points in the set, for as long as the
 * frame at that depth stays on the stack. */
bool skip_ahead(struct debugger *debugger, bool is_reversed, const struct point_set *stops,
                uint32_t depth);
