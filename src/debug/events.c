#include "debug/events.h"

#include "debug/position.h"
#include "trace/show.h"

enum { MOST_NUMBERS = 16, WIDEST_ELEMENT = 128 };

void add_event_bytes(struct text *out, const struct trace *trace, size_t event)
{
    for (const size_t end = end_of_event(trace, event); event < end; event++)
        text_add_bytes(out, &trace->events[event].bytes, trace->events[event].size);
}

static size_t size_of_event(const struct trace *trace, size_t event)
{
    const struct trace_event *last = &trace->events[end_of_event(trace, event) - 1];
    return (size_t)((uint64_t)last->offset - (uint64_t)trace->events[event].offset) + last->size;
}

static uint32_t part_filled(const struct trace *trace, const struct trace_event *event, size_t size)
{
    SCOPED struct text name = {0};
    return event->object == NO_INDEX
               ? NO_INDEX
               : show_name(&name, trace->manifest, event->object, event->offset, size);
}

/* The expression's own type comes first, since a cast may take the bytes as another. An access such
 * as vload4's fills no one part, but several elements. */
uint32_t type_of_event(const struct trace *trace, size_t index)
{
    const struct manifest *manifest = trace->manifest;
    const struct trace_event *event = &trace->events[index];
    const size_t size = size_of_event(trace, index);
    if (event->kind == TRACE_RESULT)
        return function_of(trace, event->frame)->result;
    const uint32_t node = manifest->points.rows[event->point].node;
    uint32_t type = node < manifest->nodes.count ? manifest->nodes.rows[node].type : NO_INDEX;
    if (type != NO_INDEX && manifest->types.rows[type].size == size)
        return type;
    type = part_filled(trace, event, size);
    for (size_t each = WIDEST_ELEMENT; type == NO_INDEX && each; each /= 2)
        type = size % each ? NO_INDEX : part_filled(trace, event, each);
    return type;
}

void add_event_value(struct text *out, const struct trace *trace, size_t event)
{
    SCOPED struct text bytes = {0};
    add_event_bytes(&bytes, trace, event);
    const struct span all = span_of(&bytes);
    const uint32_t type = type_of_event(trace, event);
    const size_t each = type == NO_INDEX ? 0 : trace->manifest->types.rows[type].size,
                 count = each ? all.length / each : all.length;
    text_add(out, count > 1 ? "{" : "");
    for (size_t i = 0; i < count && i < MOST_NUMBERS; i++) {
        text_add(out, i ? ", " : "");
        if (each)
            show_value(out, trace, end_of_event(trace, event), type, source_of_bytes(&all, 0),
                       (int64_t)(i * each), MOST_NUMBERS);
        else
            text_format(out, "0x%02x", (unsigned char)all.bytes[i]);
    }
    text_add(out, count > MOST_NUMBERS ? ", ...}" : count > 1 ? "}" : "");
}

static void add_access(struct text *out, const struct trace *trace, size_t index)
{
    const struct trace_event *event = &trace->events[index];
    const uint32_t type = type_of_event(trace, index);
    const size_t size = size_of_event(trace, index),
                 each = type == NO_INDEX ? size : trace->manifest->types.rows[type].size;
    if (event->object == NO_INDEX)
        text_add(out, place_of(trace, event->point)->marked);
    else
        show_name(out, trace->manifest, event->object, event->offset, each);
    if (each && size > each)
        text_format(out, "@%zu", size / each);
    text_add(out, event->kind == TRACE_STORE ? " = " : " is ");
    add_event_value(out, trace, index);
}

/* One that fails is turned round, so that what is shown is true. */
static void add_comparison(struct text *out, const struct trace *trace,
                           const struct trace_event *event)
{
    const struct manifest *manifest = trace->manifest;
    const struct debug_node *node = &manifest->nodes.rows[manifest->points.rows[event->point].node];
    const struct debug_type wide = {.size = 8,
                                    .number = manifest->types.rows[node[-1].type].number};
    const uint64_t left = (uint64_t)event->offset, right = event->bytes,
                   bias = wide.number == VALUE_SIGNED ? (uint64_t)1 << 63 : 0;
    const bool takes_equal = node->sign[1] == '=';
    const bool holds =
        left == right ? takes_equal : (left + bias < right + bias) == (*node->sign == '<');
    show_number(out, &wide, &left);
    text_format(out, " %s%s ", (*node->sign == '<') == holds ? "<" : ">",
                takes_equal == holds ? "=" : "");
    show_number(out, &wide, &right);
}

static void add_fault(struct text *out, const struct manifest *manifest,
                      const struct trace_event *event)
{
    const struct site *site = &manifest->sites.rows[event->point];
    text_format(out, "%s at %s:%u, in `%s`",
                manifest->messages.rows[site->messages + event->size].kind, site->place.file,
                site->place.line, site->place.marked);
}

void add_event(struct text *out, const struct trace *trace, size_t index)
{
    const struct trace_event *event = &trace->events[index];
    if (event->kind == TRACE_STORE || event->kind == TRACE_LOAD) {
        add_access(out, trace, index);
    } else if (event->kind == TRACE_RESULT) {
        text_add(out, "returns ");
        add_event_value(out, trace, index);
    } else if (event->kind == TRACE_COMPARE) {
        add_comparison(out, trace, event);
    } else if (event->kind == TRACE_FAULT) {
        add_fault(out, trace->manifest, event);
    }
}
