#include "debug/gaps.h"

#include "debug/output.h"

static bool follows_gap(const struct trace *trace, const struct trace_step *step)
{
    return step > trace->steps && step[-1].number + 1 != step->number;
}

/* The last step before the next gap, or of all. */
static const struct trace_step *end_of_run(const struct trace *trace, const struct trace_step *step)
{
    while (step + 1 < trace->steps + trace->step_count && !follows_gap(trace, step + 1))
        step++;
    return step;
}

void say_what_is_kept(const struct trace *trace)
{
    SCOPED struct text kept = {0};
    for (const struct trace_step *first = trace->steps, *last;
         first < trace->steps + trace->step_count; first = last + 1) {
        last = end_of_run(trace, first);
        text_format(&kept, "%s%llu to %llu", kept.length ? " and " : "",
                    (unsigned long long)first->number + 1, (unsigned long long)last->number + 1);
    }
    if (trace->step_count < trace->steps_in_all)
        say("Of its %llu steps the trace keeps %s, and has dropped the other %llu.",
            (unsigned long long)trace->steps_in_all, text_string(&kept),
            (unsigned long long)(trace->steps_in_all - trace->step_count));
}

/* The first step after a gap counts as missing, since what came before it decides whether it
 * begins a line or a call. */
bool is_at_gap(const struct trace *trace, size_t moment, bool is_reversed)
{
    if (!is_reversed)
        return moment < trace->event_count ? trace->events[moment].kind == TRACE_GAP
                                           : trace->lacks_end;
    const struct trace_step *step = step_beginning(trace, moment);
    return step && step > trace->steps && follows_gap(trace, step - 1);
}

void say_gap(const struct trace *trace, size_t moment, bool is_reversed)
{
    const size_t before = trace_step_at(trace, moment) - (is_reversed ? 2 : 0);
    const uint64_t end =
        before + 1 < trace->step_count ? trace->steps[before + 1].number : trace->steps_in_all;
    say("Steps %llu to %llu were dropped; the launch runs again for those that are needed.",
        (unsigned long long)trace->steps[before].number + 2, (unsigned long long)end);
    fflush(stdout);
}

static bool record_around(struct debugger *debugger, const struct point_set *points, uint64_t after)
{
    struct debuggee *debuggee = &debugger->debuggee;
    if (!record_item(debuggee, debuggee->item, (struct window){points, after}))
        return refuse_command("The launch could not be run again: %s.",
                              text_string(&debuggee->problem));
    debugger->moment = debuggee->trace->steps[0].moment;
    return true;
}

/* A place in a work-item's path, as it can be found again in another run. */
struct bookmark {
    struct trace_step step;
    size_t past;       /* events since that step */
    struct text state; /* the numbers in its function's variables */
};

static struct bookmark bookmark_at(const struct debugger *debugger, const struct trace_step *step)
{
    const struct debuggee *debuggee = &debugger->debuggee;
    const struct trace *trace = debuggee->trace;
    struct bookmark mark = {*step, .past = debugger->moment - step->moment};
    for (uint32_t i = 0; i < trace->manifest->objects.count; i++) {
        const struct debug_object *row = &trace->manifest->objects.rows[i];
        if (row->function == trace->frames[step->frame].function && row->space == SPACE_PRIVATE &&
            type_at(&debuggee->types, row->type).kind == DEBUG_NUMBER &&
            trace_is_visible(trace->manifest, step->point, i))
            add_memory(&mark.state, debuggee, step->moment, row->type, i, 0, 0, 1,
                       &(struct doubt){0});
    }
    return mark;
}

/* False if the trace lacks that place, or what comes next in that direction. */
static bool return_to(struct debugger *debugger, const struct bookmark *mark, bool is_reversed)
{
    const struct trace *trace = debugger->debuggee.trace;
    const struct trace_step *step = step_numbered(trace, mark->step.number);
    if (!step || step->point != mark->step.point || follows_gap(trace, step) ||
        step->moment + mark->past > trace->event_count ||
        is_at_gap(trace, step->moment + mark->past, is_reversed))
        return false;
    debugger->moment = step->moment + mark->past;
    struct bookmark again = bookmark_at(debugger, step);
    if (strcmp(text_string(&mark->state), text_string(&again.state)) != 0)
        say("  note: its variables have other values in this run, as they may where it races or "
            "uses atomics");
    text_free(&again.state);
    return true;
}

static bool record_at(struct debugger *debugger, const struct bookmark *mark, bool is_reversed)
{
    struct point_set all;
    memset(&all, 0xff, sizeof all);
    return record_around(debugger, &all, mark->step.number + !is_reversed) &&
           (return_to(debugger, mark, is_reversed) ||
            refuse_command(
                debugger->debuggee.trace->was_stopped
                    ? "This run was stopped before that step; --time-limit gives it longer."
                    : "The work-item took another path in this run, as it may where it "
                      "races or uses atomics."));
}

bool record_beyond(struct debugger *debugger, bool is_reversed)
{
    const struct trace *trace = debugger->debuggee.trace;
    struct bookmark mark =
        bookmark_at(debugger, &trace->steps[trace_step_at(trace, debugger->moment)]);
    const bool is_recorded = record_at(debugger, &mark, is_reversed);
    text_free(&mark.state);
    return is_recorded;
}

/* The first kept step at one of the points, from that number on; or NULL. */
static const struct trace_step *kept_visit(const struct trace *trace,
                                           const struct point_set *points, uint64_t after)
{
    for (size_t i = 0; i < trace->step_count; i++)
        if (trace->steps[i].number >= after && has_point(points, trace->steps[i].point))
            return &trace->steps[i];
    return NULL;
}

/* These two give the step from which to go on, or NULL if there is none to skip to. */
static const struct trace_step *seek_forward(struct debugger *debugger,
                                             const struct point_set *stops, uint64_t after,
                                             bool *has_failed)
{
    if ((*has_failed = !record_around(debugger, stops, after)))
        return NULL;
    const struct trace *trace = debugger->debuggee.trace;
    const struct trace_step *last = end_of_run(trace, trace->steps);
    return last + 2 < trace->steps + trace->step_count && last[1].number >= after ? last + 2 : NULL;
}

/* A run finds only the first visit from some step on. So this bisects the steps from `low` up to
 * `high`, and tries `low` itself every other time, which ends the search once no visit is left. */
static const struct trace_step *seek_back(struct debugger *debugger, const struct point_set *stops,
                                          uint64_t low, uint64_t high, bool *has_failed)
{
    const uint64_t edge = high;
    uint64_t found = low - 1;
    for (bool bisects = false; low < high; bisects = !bisects) {
        const uint64_t from = bisects ? low + (high - low) / 2 : low;
        if ((*has_failed = !record_around(debugger, stops, from)))
            return NULL;
        const struct trace *trace = debugger->debuggee.trace;
        const struct trace_step *visit = kept_visit(trace, stops, from);
        if (!visit || visit->number >= high) {
            high = from;
        } else {
            found = visit->number;
            low = end_of_run(trace, visit)->number + 1;
        }
    }
    if (!step_numbered(debugger->debuggee.trace, low - 1) &&
        (*has_failed = !record_around(debugger, stops, found)))
        return NULL;
    return low <= edge ? step_numbered(debugger->debuggee.trace, low - 1) : NULL;
}

/* The points of the calls that lead to the frame at that depth, if the stack is so deep. */
static struct text calls_down_to(const struct trace *trace, size_t moment, uint32_t depth)
{
    struct text calls = {0};
    for (struct position at = position_at(trace, moment); to_caller(trace, &at);)
        if (trace->frames[at.frame].depth < depth)
            text_format(&calls, "%u ", at.point);
    return calls;
}

/* To leave a frame and make the same call again takes a step in a caller, so if none of those is
 * skipped, the same calls mean the same frame. */
bool skip_ahead(struct debugger *debugger, bool is_reversed, const struct point_set *stops,
                uint32_t depth)
{
    enum { NEAR_STEPS = 1000 };
    const struct trace *trace = debugger->debuggee.trace;
    const struct trace_step *edge = &trace->steps[trace_step_at(trace, debugger->moment)], *step;
    const struct trace_step *visit = kept_visit(trace, stops, edge->number);
    /* What runs on this side of the gap is likely to run just before it too. */
    if (is_reversed && visit && visit - edge < NEAR_STEPS)
        return record_beyond(debugger, true);
    SCOPED struct text calls = calls_down_to(trace, debugger->moment, depth), there = {0};
    struct bookmark mark = bookmark_at(debugger, edge);
    bool has_failed = false;
    step = is_reversed ? seek_back(debugger, stops, edge[-2].number + 1, edge->number, &has_failed)
                       : seek_forward(debugger, stops, edge->number + 1, &has_failed);
    if (step)
        there = calls_down_to(debugger->debuggee.trace, step->moment, depth);
    if (step && strcmp(text_string(&calls), text_string(&there)) == 0)
        debugger->moment = step->moment;
    else if (!has_failed && !return_to(debugger, &mark, is_reversed))
        has_failed = !record_at(debugger, &mark, is_reversed);
    text_free(&mark.state);
    return !has_failed;
}
