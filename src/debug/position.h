/* Where in its kernel a work-item is at a moment. */
#pragma once
#include "trace/trace.h"

/* One frame of the stack, and the statement that it is about to run or is in the middle of. */
struct position {
    uint32_t frame, point;
};

struct position position_at(const struct trace *trace, size_t moment);

/* Moves to the caller. False in the kernel's own frame. */
bool to_caller(const struct trace *trace, struct position *position);

/* That of position_at's frame, at less cost. */
uint32_t depth_at(const struct trace *trace, size_t moment);

/* The step that begins at that moment, or NULL. */
const struct trace_step *step_beginning(const struct trace *trace, size_t moment);

/* The step with that number, or NULL if it is not kept. */
const struct trace_step *step_numbered(const struct trace *trace, uint64_t number);

/* The moment after an event, and after those that continue it. */
size_t end_of_event(const struct trace *trace, size_t event);

/* Whether an event comes before the first step of its frame, as the store of a parameter does. */
bool is_entering(const struct trace *trace, size_t event);

#define place_of(trace, point) (&(trace)->manifest->points.rows[point].place)
#define function_of(trace, frame) \
    (&(trace)->manifest->functions.rows[(trace)->frames[frame].function])

bool is_same_line(const struct source_place *one, const struct source_place *other);

enum { STEP_BEGINS_LINE = 1, STEP_BEGINS_CALL = 2, STEP_REPEATS_LINE = 4 };

/* Replaces `flags` with a byte of those for each step. A loop on one line begins and repeats it
 * each time round. */
void flag_steps(const struct trace *trace, struct text *flags);
