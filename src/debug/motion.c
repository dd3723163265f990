#include "debug/motion.h"

#include "debug/breakpoints.h"
#include "debug/events.h"
#include "debug/frames.h"
#include "debug/gaps.h"
#include "debug/hits.h"
#include "debug/locations.h"
#include "debug/output.h"
#include "debug/printing.h"
#include "supervise/child.h"

enum { EVENTS_BETWEEN_LOOKS = 1 << 14 };

/* One command's way through the trace. Frames go by their depths, which a new run keeps. */
struct motion {
    enum goal goal;
    bool is_reversed;
    uint32_t depth; /* of the selected frame, or of the outermost that it has been in since */
    uint32_t token; /* of the statement at which it began */

    bool has_left_frame, has_met_gap, is_at_limit, has_failed;
    struct stop stop;
    struct text result, first_fault;
    unsigned long long faults;
};

static bool is_over(const struct motion *motion)
{
    return motion->stop.is_hit || motion->is_at_limit || motion->has_failed;
}

static bool is_goal(const struct debugger *debugger, const struct motion *motion,
                    const struct trace_step *step)
{
    const struct trace *trace = debugger->debuggee.trace;
    const char flags = debugger->debuggee.step_flags.bytes[step - trace->steps];
    const bool begins_line = flags & STEP_BEGINS_LINE && !(flags & STEP_REPEATS_LINE);
    const bool is_outside = trace->frames[step->frame].depth <= motion->depth;
    switch (motion->goal) {
    case INTO_LINE:
        return begins_line;
    case OVER_LINE:
        return begins_line && is_outside;
    case INTO_STEP:
        return true;
    case OVER_STEP:
        return is_outside;
    case TO_LATER_LINE:
        return begins_line && is_outside &&
               (motion->has_left_frame ||
                trace->manifest->points.rows[step->point].token > motion->token);
    default:
        return false;
    }
}

/* Tests the place that it has come to, and gives whether that is the goal. */
static bool arrive(struct debugger *debugger, struct motion *motion)
{
    const struct trace *trace = debugger->debuggee.trace;
    const size_t moment = debugger->moment;
    const struct trace_step *step = step_beginning(trace, moment);
    const uint32_t depth = depth_at(trace, moment);
    motion->has_left_frame |= depth < motion->depth;
    motion->depth = depth < motion->depth ? depth : motion->depth;
    if (step)
        test_step(debugger, &motion->stop);
    else if (moment < trace->event_count && trace->events[moment].kind == TRACE_FAULT)
        test_fault(debugger, &motion->stop);
    return motion->goal == TO_CALLER ? motion->has_left_frame
                                     : step && is_goal(debugger, motion, step);
}

static void pass_event(struct debugger *debugger, struct motion *motion)
{
    const struct trace *trace = debugger->debuggee.trace;
    size_t start = debugger->moment - motion->is_reversed;
    while (start && trace->events[start].continues)
        start--;
    const struct trace_event *event = &trace->events[start];
    const size_t end = end_of_event(trace, start);
    debugger->moment = motion->is_reversed ? start : end;
    test_event(debugger, start, end, &motion->stop);
    if (motion->is_reversed)
        return;
    /* These belong to the step that follows. */
    while (debugger->moment < trace->event_count &&
           trace->events[debugger->moment].kind == TRACE_DECLARE)
        debugger->moment++;
    if (event->kind == TRACE_FAULT && !motion->faults++)
        add_event(&motion->first_fault, trace, start);
    if (event->kind == TRACE_RESULT && motion->goal == TO_CALLER &&
        trace->frames[event->frame].depth == motion->depth)
        add_event_value(&motion->result, trace, start);
}

static bool may_be_goal(const struct debugger *debugger, const struct motion *motion,
                        const struct debug_point *point)
{
    const struct trace *trace = debugger->debuggee.trace;
    struct position at = position_at(trace, debugger->moment);
    while (trace->frames[at.frame].function != point->function)
        if (!to_caller(trace, &at))
            return false;
    const uint32_t depth = trace->frames[at.frame].depth;
    if (motion->goal == TO_BREAKPOINT || depth != motion->depth)
        return depth < motion->depth;
    return motion->goal == TO_LATER_LINE ? motion->has_left_frame || point->token > motion->token
                                         : motion->goal != TO_CALLER;
}

/* Fills in the points at which the command may stop. False if it needs to see every step. */
static bool find_stops(const struct debugger *debugger, const struct motion *motion,
                       struct point_set *stops)
{
    const struct manifest *manifest = &debugger->debuggee.types.manifest;
    bool needs_all = motion->goal == INTO_LINE || motion->goal == INTO_STEP;
    EACH_ENABLED (breakpoint, debugger)
        needs_all |= breakpoint->kind != AT_LOCATION;
    for (uint32_t i = 0; !needs_all && i < manifest->points.count; i++) {
        const struct debug_point *point = &manifest->points.rows[i];
        bool is_stop = may_be_goal(debugger, motion, point);
        EACH_ENABLED (breakpoint, debugger)
            is_stop |= is_at_location(point, &breakpoint->location);
        if (is_stop && point->is_step)
            add_point_to(stops, i);
    }
    return !needs_all;
}

static uint64_t step_number(const struct debugger *debugger)
{
    const struct trace *trace = debugger->debuggee.trace;
    return trace->steps[trace_step_at(trace, debugger->moment)].number;
}

/* Gives whether it has come to another place. */
static bool cross_gap(struct debugger *debugger, struct motion *motion)
{
    static const struct point_set none;
    const struct trace *trace = debugger->debuggee.trace;
    const uint64_t from = step_number(debugger);
    struct point_set stops = {0};
    const bool can_skip = find_stops(debugger, motion, &stops),
               goes_to_limit = can_skip && memcmp(&stops, &none, sizeof none) == 0;
    const bool is_first = !motion->has_met_gap;
    motion->has_met_gap = true;
    if (goes_to_limit && (motion->is_reversed || !trace->lacks_end)) {
        debugger->moment = motion->is_reversed ? trace->steps[0].moment : trace->event_count;
        return false;
    }
    if (is_first)
        say_gap(trace, debugger->moment, motion->is_reversed);
    motion->has_failed = can_skip
                             ? !skip_ahead(debugger, motion->is_reversed, &stops, motion->depth)
                             : !record_beyond(debugger, motion->is_reversed);
    return !motion->has_failed && step_number(debugger) != from;
}

static void move_once(struct debugger *debugger, struct motion *motion)
{
    for (size_t count = 1; !is_over(motion); count++) {
        const struct trace *trace = debugger->debuggee.trace;
        if (count % EVENTS_BETWEEN_LOOKS == 0 && look_for_interruption()) {
            motion->has_failed = !refuse_command("Interrupted.");
            return;
        }
        if (is_at_gap(trace, debugger->moment, motion->is_reversed)) {
            if (!cross_gap(debugger, motion))
                continue;
        } else if (motion->is_reversed ? debugger->moment <= trace->steps[0].moment
                                       : debugger->moment == trace->event_count) {
            motion->is_at_limit = true;
            return;
        } else {
            pass_event(debugger, motion);
        }
        if (arrive(debugger, motion))
            return;
    }
}

/* A place within a statement that has done nothing yet looks like its start, and so counts as that
 * on the way back. */
static void settle(struct debugger *debugger)
{
    const struct trace *trace = debugger->debuggee.trace;
    const struct trace_step *step = &trace->steps[trace_step_at(trace, debugger->moment)];
    for (size_t i = step->moment; i < debugger->moment; i++)
        if (trace->events[i].kind == TRACE_STORE || trace->events[i].kind == TRACE_SEEN ||
            trace->events[i].kind == TRACE_FAULT)
            return;
    if (step->frame == position_at(trace, debugger->moment).frame)
        debugger->moment = step->moment;
}

static void say_stop(struct debugger *debugger, const char *lead, bool names_frame)
{
    SCOPED struct text frame = {0};
    debugger->level = debugger->listed_to = 0;
    add_frame(&frame, &debugger->debuggee, debugger->moment, selected_position(debugger));
    if (names_frame)
        say("%s%s", lead, text_string(&frame));
    say_current_line(debugger);
    say_displays(debugger);
}

void say_arrival(struct debugger *debugger)
{
    say_stop(debugger, "", true);
}

static void say_outcome(struct debugger *debugger, const struct motion *motion, bool is_new_frame)
{
    const struct trace *trace = debugger->debuggee.trace;
    if (motion->faults && !(motion->is_at_limit && trace->was_stopped))
        say("Passed %s%llu fault%s%s %s", motion->has_met_gap ? "at least " : "", motion->faults,
            plural(motion->faults), motion->faults > 1 ? ", first" : ":",
            text_string(&motion->first_fault));
    fputs(text_string(&motion->stop.lines), stdout);
    if (motion->is_at_limit && !motion->is_reversed && !trace->was_stopped) {
        debugger->level = debugger->listed_to = 0;
        say("The work-item has ended. You can still print its variables, and go back.");
        say_displays(debugger);
        return;
    }
    if (motion->is_at_limit)
        say(motion->is_reversed ? "This is the work-item's first line."
                                : "The trace ends here, where the launch passed --time-limit.");
    say_stop(debugger, text_string(&motion->stop.lead),
             is_new_frame || motion->goal == TO_BREAKPOINT || is_over(motion));
    if (motion->result.length && !is_over(motion))
        say("Value returned is %s", text_string(&motion->result));
}

bool move(struct debugger *debugger, enum goal goal, bool is_reversed, const char *operands)
{
    struct motion motion = {goal, .is_reversed = is_reversed};
    const uint32_t first_frame = position_at(debugger->debuggee.trace, debugger->moment).frame;
    unsigned count;
    if (!read_count(operands, &count))
        return false;
    if (goal == TO_CALLER &&
        depth_at(debugger->debuggee.trace, debugger->moment) == debugger->level)
        return refuse_command("The kernel's own frame has no caller to return to.");
    if (is_reversed && debugger->moment < debugger->debuggee.trace->event_count)
        settle(debugger);
    for (unsigned i = 0; i < count && !is_over(&motion); i++) {
        const struct trace *trace = debugger->debuggee.trace;
        const struct position position = selected_position(debugger);
        motion.depth = goal == TO_BREAKPOINT ? 0 : trace->frames[position.frame].depth;
        motion.token = trace->manifest->points.rows[position.point].token;
        motion.has_left_frame = false;
        debugger->level = 0;
        move_once(debugger, &motion);
        /* `continue 3` goes to the third hit. */
        if (goal == TO_BREAKPOINT && i + 1 < count && motion.stop.is_hit) {
            stop_free(&motion.stop);
        } else if (goal == TO_CALLER) {
            break;
        }
    }
    if (is_reversed && goal == TO_CALLER && !is_over(&motion))
        settle(debugger);
    say_outcome(debugger, &motion,
                position_at(debugger->debuggee.trace, debugger->moment).frame != first_frame);
    stop_free(&motion.stop);
    text_free(&motion.result);
    text_free(&motion.first_fault);
    return !motion.has_failed;
}

bool go_to_start(struct debugger *debugger, char *operands)
{
    (void)operands;
    debugger->moment = debugger->debuggee.trace->steps[0].moment;
    say_arrival(debugger);
    return true;
}

bool run_from_start(struct debugger *debugger, char *operands)
{
    struct stop stop = {0};
    (void)operands;
    debugger->moment = debugger->debuggee.trace->steps[0].moment;
    debugger->level = 0;
    test_step(debugger, &stop);
    const bool is_hit = stop.is_hit;
    fputs(text_string(&stop.lines), stdout);
    if (is_hit)
        say_stop(debugger, text_string(&stop.lead), true);
    stop_free(&stop);
    return is_hit || move(debugger, TO_BREAKPOINT, false, "");
}

bool advance_to(struct debugger *debugger, char *operands)
{
    if (!*operands)
        return refuse_command("A line or a function must follow.");
    const bool is_done =
        add_unnumbered(debugger, operands) && move(debugger, TO_BREAKPOINT, false, "");
    delete_unnumbered(debugger);
    return is_done;
}

bool run_until(struct debugger *debugger, char *operands)
{
    return *operands ? advance_to(debugger, operands) : move(debugger, TO_LATER_LINE, false, "");
}
