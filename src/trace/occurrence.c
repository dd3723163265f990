#include "trace/occurrence.h"

#include "base/json.h"

bool node_holds(const struct manifest *manifest, uint32_t outer, uint32_t inner)
{
    return outer < manifest->nodes.count && inner <= outer &&
           inner >= manifest->nodes.rows[outer].first;
}

static bool is_same_fault(const struct trace *trace, const struct trace_event *event,
                          const json_t *mark, uint32_t node)
{
    const struct manifest *manifest = trace->manifest;
    if (event->kind != TRACE_FAULT)
        return false;
    const struct site *site = &manifest->sites.rows[event->point];
    const struct fault_message *message = &manifest->messages.rows[site->messages + event->size];
    return site->node == node && strcmp(message->kind, string_at(mark, "kind")) == 0 &&
           (!json_object_get(mark, "where") || integer_at(mark, "where") == event->offset);
}

static bool is_access_at(const struct trace *trace, const struct trace_event *event, uint32_t node)
{
    return (event->kind == TRACE_LOAD || event->kind == TRACE_STORE) &&
           trace->manifest->points.rows[event->point].node == node;
}

static bool is_step_of(const struct trace *trace, const struct trace_event *event, uint32_t node)
{
    const struct manifest *manifest = trace->manifest;
    if (manifest->nodes.rows[node].kind == DEBUG_LOOP)
        node = manifest->nodes.rows[node].object;
    return event->kind == TRACE_STEP &&
           node_holds(manifest, manifest->points.rows[event->point].node, node);
}

static bool have_same_calls(const struct trace *trace, uint32_t one, uint32_t other)
{
    for (; one != other; one = trace->frames[one].parent, other = trace->frames[other].parent)
        if (one == NO_INDEX || other == NO_INDEX ||
            trace->frames[one].call != trace->frames[other].call)
            return false;
    return true;
}

/* A branch is found at fault only at the barrier that it leads past. */
static size_t moment_at_node(const struct trace *trace, size_t fault, uint32_t node)
{
    const uint32_t frame = trace->events[fault].frame;
    bool has_gone_on = false;
    for (size_t at = fault; at--;) {
        const struct trace_event *event = &trace->events[at];
        if (is_step_of(trace, event, node))
            return has_gone_on ? at + 1 : fault;
        has_gone_on |= event->kind == TRACE_STEP && event->frame == frame;
    }
    return fault;
}

/* For a fault that takes shadows to notice, any time that the work-item came by will do.
 * An update is one access, though it loads and then stores. */
static bool find_visits(const struct trace *trace, const json_t *mark, struct occurrence *found)
{
    const int64_t offset = integer_at(mark, "offset");
    const size_t count = trace->event_count;
    bool has_accesses = false, is_whole = !trace->lacks_end && !trace->was_stopped;
    size_t last_step = SIZE_MAX;
    for (size_t at = 0; at < count; at++)
        has_accesses |= is_access_at(trace, &trace->events[at], found->node);
    for (size_t at = 0; at < count; at++) {
        const struct trace_event *event = &trace->events[at];
        is_whole &= event->kind != TRACE_GAP;
        if (has_accesses ? !is_access_at(trace, event, found->node) ||
                               (json_object_get(mark, "offset") &&
                                (uint64_t)(offset - event->offset) >= event->size)
                         : !is_step_of(trace, event, found->node))
            continue;
        const size_t step = trace_step_at(trace, at);
        if (last_step == SIZE_MAX)
            *found = (struct occurrence){
                found->node,
                event->frame,
                at + !has_accesses,
                true,
                true,
                .has_same_offset = has_accesses && json_object_get(mark, "offset")};
        else if (step != last_step)
            found->is_only_one = false;
        found->has_only_stack &= have_same_calls(trace, found->frame, event->frame);
        last_step = step;
    }
    found->is_only_one &= is_whole;
    found->has_only_stack &= is_whole;
    return last_step != SIZE_MAX;
}

/* Half way through the rounds that the trace has, and the last of them. */
static bool find_last_round(const struct trace *trace, struct occurrence *found)
{
    size_t rounds = 0;
    for (size_t at = 0; at < trace->event_count; at++)
        rounds += is_step_of(trace, &trace->events[at], found->node);
    for (size_t at = 0, round = 0; at < trace->event_count; at++) {
        if (!is_step_of(trace, &trace->events[at], found->node))
            continue;
        found->steady_since = round++ == rounds / 2 ? at : found->steady_since;
        found->frame = trace->events[at].frame;
        found->moment = at + 1;
    }
    found->has_only_stack = true;
    return rounds > 2 && trace->was_stopped;
}

bool find_occurrence(const struct trace *trace, const json_t *mark, struct occurrence *found)
{
    const size_t nodes = trace->manifest->nodes.count;
    const uint32_t node = (uint32_t)integer_at(mark, "node");
    if ((size_t)integer_at(mark, "nodes") != nodes || node >= nodes)
        return false;
    *found = (struct occurrence){.node = node};
    if (strcmp(string_at(mark, "kind"), "kernel-hang") == 0)
        return find_last_round(trace, found);
    if (flag_at(mark, "is_any_visit"))
        return find_visits(trace, mark, found);
    for (size_t at = 0; at < trace->event_count; at++) {
        if (is_same_fault(trace, &trace->events[at], mark, node)) {
            *found = (struct occurrence){node,
                                         trace->events[at].frame,
                                         moment_at_node(trace, at, node),
                                         true,
                                         true,
                                         .has_same_offset = json_object_get(mark, "where")};
            return true;
        }
    }
    return false;
}

size_t moment_of_fault(const struct trace *trace, const json_t *mark)
{
    const struct manifest *manifest = trace->manifest;
    const json_int_t line = integer_at(mark, "line");
    struct occurrence found;
    if (find_occurrence(trace, mark, &found))
        return found.moment;
    for (size_t at = 0; at < trace->event_count; at++)
        if (trace->events[at].kind == TRACE_FAULT &&
            manifest->sites.rows[trace->events[at].point].place.line == line)
            return at;
    for (size_t i = 0; i < trace->step_count; i++)
        if (manifest->points.rows[trace->steps[i].point].place.line == line)
            return trace->steps[i].moment;
    return trace->event_count;
}
