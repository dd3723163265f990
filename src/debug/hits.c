#include "debug/hits.h"

#include "debug/breakpoints.h"
#include "debug/events.h"
#include "debug/locations.h"
#include "report/print.h"

/* A condition on what is unset or out of scope does not hold. One that fails in another way stops
 * the command, as in gdb; `stop` may be NULL. */
static bool condition_holds(struct debugger *debugger, const struct breakpoint *breakpoint,
                            size_t moment, uint32_t point, struct stop *stop)
{
    struct evaluation evaluation = {&debugger->debuggee, moment, .point = point};
    bool holds = true;
    if (!breakpoint->condition.tokens.length ||
        evaluate_condition(&evaluation, &breakpoint->condition, &holds))
        return holds;
    const bool is_false = evaluation.lack == LACKS_NAME || evaluation.lack == LACKS_VALUE;
    if (stop && !is_false)
        add_shown_line(&stop->lines, "The condition of breakpoint %u has no value: %s",
                       breakpoint->number, evaluation.problem);
    return !is_false;
}

/* Within a line, a breakpoint is hit only where its condition has just come to hold. */
static bool is_hit_at(struct debugger *debugger, const struct breakpoint *breakpoint,
                      const struct trace_step *step, struct stop *stop)
{
    const struct trace *trace = debugger->debuggee.trace;
    const struct location *location = &breakpoint->location;
    const char flags = debugger->debuggee.step_flags.bytes[step - trace->steps];
    if (location->function.length)
        return flags & STEP_BEGINS_CALL &&
               strcmp(function_of(trace, step->frame)->name, location->function.bytes) == 0 &&
               condition_holds(debugger, breakpoint, step->moment, step->point, stop);
    if (!is_at_location(&trace->manifest->points.rows[step->point], location))
        return false;
    if (!(flags & STEP_BEGINS_LINE)) {
        const struct trace_step *before = step - 1;
        while (before > trace->steps && before->frame != step->frame)
            before--;
        if (condition_holds(debugger, breakpoint, before->moment, before->point, NULL))
            return false;
    }
    return condition_holds(debugger, breakpoint, step->moment, step->point, stop);
}

void test_step(struct debugger *debugger, struct stop *stop)
{
    const struct trace_step *step = step_beginning(debugger->debuggee.trace, debugger->moment);
    EACH_ENABLED (breakpoint, debugger) {
        if (breakpoint->kind != AT_LOCATION || !is_hit_at(debugger, breakpoint, step, stop))
            continue;
        if (!stop->lead.length && breakpoint->number)
            text_format(&stop->lead, "%s %u, ",
                        breakpoint->is_temporary ? "Temporary breakpoint" : "Breakpoint",
                        breakpoint->number);
        stop->is_hit = true;
        count_hit(breakpoint);
    }
}

/* What a watchpoint sees at a moment. */
struct watched_value {
    bool has_value, is_dropped;
    struct value value;
    struct text shown;
    struct doubt doubt;
};

static struct watched_value watch_at(struct debugger *debugger, const struct breakpoint *watchpoint,
                                     size_t moment, bool wants_doubt)
{
    struct evaluation evaluation = {&debugger->debuggee, moment, watchpoint->point,
                                    .doubt.is_wanted = wants_doubt};
    struct watched_value seen = {.value = watchpoint->place};
    seen.has_value =
        watchpoint->is_fixed || evaluate(&evaluation, &watchpoint->watched, &seen.value);
    if (seen.has_value)
        seen.is_dropped =
            add_evaluated(&seen.shown, &evaluation, seen.value, 0, MOST_PRINTED) == TRACE_LOST;
    else
        text_add(&seen.shown, "<no value>");
    seen.is_dropped |= evaluation.lack == LACKS_DROPPED;
    seen.doubt = evaluation.doubt;
    return seen;
}

static void add_watched(struct text *out, struct debugger *debugger,
                        const struct breakpoint *watchpoint, const char *which, size_t moment)
{
    struct watched_value seen = watch_at(debugger, watchpoint, moment, true);
    add_shown_line(out, "%s value = %s", which, text_string(&seen.shown));
    add_doubt(out, &debugger->debuggee, moment, &seen.doubt);
    text_free(&seen.shown);
}

/* This finds a change in the part of a long array that is not shown. */
static bool changes_within(struct debugger *debugger, const struct value *value, size_t start,
                           size_t end)
{
    const struct debuggee *debuggee = &debugger->debuggee;
    const uint64_t size = type_at(&debuggee->types, value->type).size;
    for (size_t i = start; value->is_lvalue && size > MOST_PRINTED && i < end; i++) {
        const struct trace_event *event = &debuggee->trace->events[i];
        uint64_t earlier = 0;
        if (event->kind == TRACE_STORE && event->object == value->object &&
            (uint64_t)event->offset - (uint64_t)value->offset < size &&
            (read_memory(debuggee, start, event->object, event->offset, event->size, &earlier,
                         &(struct doubt){0}) != TRACE_KNOWN ||
             memcmp(&earlier, &event->bytes, event->size) != 0))
            return true;
    }
    return false;
}

static void test_watchpoint(struct debugger *debugger, struct breakpoint *watchpoint, size_t start,
                            size_t end, struct stop *stop)
{
    const struct trace *trace = debugger->debuggee.trace;
    const struct trace_event *event = &trace->events[start];
    struct watched_value both[] = {watch_at(debugger, watchpoint, start, false),
                                   watch_at(debugger, watchpoint, end, false)};
    const bool is_reversed = debugger->moment == start;
    /* To read what was dropped only makes it known again. */
    const bool may_change = event->kind == TRACE_STORE || !both[0].is_dropped;
    if (may_change &&
        (strcmp(text_string(&both[0].shown), text_string(&both[1].shown)) != 0 ||
         (both[1].has_value && changes_within(debugger, &both[1].value, start, end))) &&
        condition_holds(debugger, watchpoint, end, watchpoint->point, stop)) {
        const struct source_place *place = place_of(trace, event->point);
        add_shown_line(&stop->lines, "Watchpoint %u: %s, %s at %s:%u", watchpoint->number,
                       text_string(&watchpoint->watched.text),
                       event->kind == TRACE_STORE ? "written" : "found changed by others",
                       place->file, place->line);
        add_watched(&stop->lines, debugger, watchpoint, "Old", is_reversed ? end : start);
        add_watched(&stop->lines, debugger, watchpoint, "New", debugger->moment);
        stop->is_hit = true;
        count_hit(watchpoint);
    }
    text_free(&both[0].shown);
    text_free(&both[1].shown);
}

void test_event(struct debugger *debugger, size_t start, size_t end, struct stop *stop)
{
    const struct trace *trace = debugger->debuggee.trace;
    const uint8_t kind = trace->events[start].kind;
    EACH_ENABLED (breakpoint, debugger)
        if (breakpoint->kind == ON_CHANGE &&
            (kind == TRACE_STORE || kind == TRACE_LOAD || kind == TRACE_SEEN))
            test_watchpoint(debugger, breakpoint, start, end, stop);
}

void test_fault(struct debugger *debugger, struct stop *stop)
{
    const struct trace *trace = debugger->debuggee.trace;
    EACH_ENABLED (breakpoint, debugger) {
        if (breakpoint->kind != ON_FAULT ||
            !condition_holds(debugger, breakpoint, debugger->moment,
                             position_at(trace, debugger->moment).point, stop))
            continue;
        SCOPED struct text fault = {0};
        add_event(&fault, trace, debugger->moment);
        add_shown_line(&stop->lines, "Catchpoint %u: %s", breakpoint->number, text_string(&fault));
        stop->is_hit = true;
        count_hit(breakpoint);
    }
}

void stop_free(struct stop *stop)
{
    text_free(&stop->lines);
    text_free(&stop->lead);
    stop->is_hit = false;
}
