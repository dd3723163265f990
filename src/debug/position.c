#include "debug/position.h"

#include "protocol/programs.h"
#include "report/print.h"

/* A function that is about to be entered is not on the stack yet. */
static uint32_t frame_at(const struct trace *trace, size_t moment)
{
    const struct trace_event *event = moment < trace->event_count ? &trace->events[moment] : NULL;
    if (!event && !trace->lacks_end && !trace->was_stopped) {
        uint32_t frame = trace->steps[trace->step_count - 1].frame;
        while (trace->frames[frame].parent != NO_INDEX)
            frame = trace->frames[frame].parent;
        return frame;
    }
    if (!event || event->frame == NO_INDEX || event->kind == TRACE_GAP) {
        const size_t step = trace_step_at(trace, moment);
        return trace->steps[step < trace->step_count ? step : 0].frame;
    }
    const uint32_t parent = trace->frames[event->frame].parent;
    return event->kind == TRACE_ENTER && parent != NO_INDEX ? parent : event->frame;
}

uint32_t depth_at(const struct trace *trace, size_t moment)
{
    return trace->frames[frame_at(trace, moment)].depth;
}

/* After a gap, the steps of a frame's callees may be all that shows where it is. */
struct position position_at(const struct trace *trace, size_t moment)
{
    const uint32_t frame = frame_at(trace, moment), depth = trace->frames[frame].depth;
    const size_t last = trace_step_at(trace, moment);
    struct position position = {frame, function_of(trace, frame)->entry};
    if (last == trace->step_count)
        return position;
    struct position inner = {trace->steps[last].frame, trace->steps[last].point};
    while (trace->frames[inner.frame].depth > depth && to_caller(trace, &inner))
        continue;
    return inner.frame == frame ? inner : position;
}

bool to_caller(const struct trace *trace, struct position *position)
{
    const struct trace_frame *frame = &trace->frames[position->frame];
    if (frame->parent == NO_INDEX)
        return false;
    position->frame = frame->parent;
    position->point =
        frame->call != NO_INDEX ? frame->call : function_of(trace, frame->parent)->entry;
    return true;
}

const struct trace_step *step_beginning(const struct trace *trace, size_t moment)
{
    return moment < trace->event_count && trace->events[moment].kind == TRACE_STEP
               ? &trace->steps[trace_step_at(trace, moment)]
               : NULL;
}

static int compare_numbers(const void *number, const void *step)
{
    const uint64_t one = *(const uint64_t *)number,
                   other = ((const struct trace_step *)step)->number;
    return (one > other) - (one < other);
}

const struct trace_step *step_numbered(const struct trace *trace, uint64_t number)
{
    return bsearch(&number, trace->steps, trace->step_count, sizeof *trace->steps, compare_numbers);
}

size_t end_of_event(const struct trace *trace, size_t event)
{
    do
        event++;
    while (event < trace->event_count && trace->events[event].continues);
    return event;
}

bool is_same_line(const struct source_place *one, const struct source_place *other)
{
    return one->line == other->line && strcmp(one->file, other->file) == 0;
}

bool is_entering(const struct trace *trace, size_t event)
{
    const struct position position = position_at(trace, event);
    return position.point == function_of(trace, position.frame)->entry;
}

/* The head of a `for` goes back from its third part to its second, which is no new visit. */
static char flags_after(const struct trace *trace, uint32_t point, uint32_t before, char its_flags)
{
    const struct debug_point *now = &trace->manifest->points.rows[point],
                             *earlier = &trace->manifest->points.rows[before];
    const bool goes_round =
        now == earlier || (now->token < earlier->token && !(its_flags & STEP_BEGINS_LINE));
    if (!is_same_line(&now->place, &earlier->place))
        return STEP_BEGINS_LINE;
    return goes_round ? STEP_BEGINS_LINE | STEP_REPEATS_LINE : 0;
}

/* A frame's first step since a gap may follow a call of its own. */
static char flags_of_first(const struct trace *trace, const struct trace_step *step)
{
    struct position at = {step[-1].frame, step[-1].point};
    while (to_caller(trace, &at))
        if (at.frame == step->frame)
            return flags_after(trace, step->point, at.point, 0);
    return STEP_BEGINS_LINE | STEP_BEGINS_CALL;
}

void flag_steps(const struct trace *trace, struct text *flags)
{
    size_t *latest = calloc(trace->frame_count, sizeof *latest); /* each frame's step, plus 1 */
    text_free(flags);
    if (!latest || !text_grow(flags, trace->step_count))
        exit_with(EXIT_SETUP, "out of memory");
    for (size_t i = 0, run = 0; i < trace->step_count; i++) {
        const struct trace_step *step = &trace->steps[i];
        const size_t before = latest[step->frame];
        run = i && step[-1].number + 1 != step->number ? i : run;
        if (i == run)
            flags->bytes[i] = i ? STEP_BEGINS_LINE : STEP_BEGINS_LINE | STEP_BEGINS_CALL;
        else if (before <= run)
            flags->bytes[i] = flags_of_first(trace, step);
        else
            flags->bytes[i] = flags_after(trace, step->point, trace->steps[before - 1].point,
                                          flags->bytes[before - 1]);
        latest[step->frame] = i + 1;
    }
    free(latest);
}
