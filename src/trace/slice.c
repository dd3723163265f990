#include "trace/slice.h"

#include "base/json.h"
#include "trace/show.h"

enum { MOST_VALUES = 10, MOST_NUMBERS = 8, MOST_EXPRESSIONS = 64, LARGEST_VALUE = 128 };

/* One whose variables are still to be looked at. */
struct expression {
    uint32_t node, frame;
    size_t moment; /* at which it was evaluated */
};

static const struct debug_node *node_at(const struct slice *slice, uint32_t node)
{
    return &slice->trace->manifest->nodes.rows[node];
}

static const struct debug_type *type_at(const struct slice *slice, uint32_t node)
{
    return &slice->trace->manifest->types.rows[node_at(slice, node)->type];
}

bool is_on_stack(const struct slice *slice, uint32_t frame)
{
    uint32_t at = slice->at.frame;
    while (at != frame && at != NO_INDEX && slice->at.has_only_stack)
        at = slice->trace->frames[at].parent;
    return at == frame;
}

static bool is_shown(const struct slice *slice, uint32_t node)
{
    const struct debug_type *type = type_at(slice, node);
    return type->kind != DEBUG_ARRAY && type->kind != DEBUG_OPAQUE && type->size <= LARGEST_VALUE;
}

static bool has_kept_value(const struct slice *slice, uint32_t part, size_t moment)
{
    const struct debug_node *node = node_at(slice, part);
    const size_t size = type_at(slice, part)->size;
    char then[LARGEST_VALUE] = {0}, now[LARGEST_VALUE] = {0};
    return trace_read(slice->trace, moment, node->object, node->offset, size, then) ==
               trace_read(slice->trace, slice->at.moment, node->object, node->offset, size, now) &&
           memcmp(then, now, size) == 0;
}

bool is_unchanged(const struct slice *slice, uint32_t node, size_t moment)
{
    for (uint32_t i = node_at(slice, node)->first; i <= node; i++)
        if (node_at(slice, i)->kind == DEBUG_PART && is_shown(slice, i) &&
            !has_kept_value(slice, i, moment))
            return false;
    return true;
}

bool slice_reaches(const struct slice *slice, uint32_t node)
{
    for (uint32_t i = node_at(slice, node)->first; i <= node; i++)
        EACH_IN (const uint32_t, object, slice->objects)
            if (node_at(slice, i)->kind == DEBUG_PART && node_at(slice, i)->object == *object)
                return true;
    return false;
}

static void add_value(struct slice *slice, uint32_t index, const struct text *value)
{
    const struct debug_node *node = node_at(slice, index);
    SCOPED struct text own_start = text_new("&%s[0]", node->text);
    EACH_ITEM (known, slice->values)
        if (strcmp(string_at(known, "name"), node->text) == 0)
            return;
    /* A kernel's argument that still points at its start says nothing. */
    if (json_array_size(slice->values) == MOST_VALUES ||
        strcmp(text_string(value), text_string(&own_start)) == 0)
        return;
    slice->left_out |= node->depends & slice->doubtful;
    if (!(node->depends & slice->doubtful))
        json_array_append_new(slice->values,
                              json_pack("{so so}", "name", json_textf("%s", node->text), "value",
                                        json_text(span_of(value))));
}

static void add_pending(struct slice *slice, struct expression expression)
{
    if (expression.node != NO_INDEX && is_on_stack(slice, expression.frame) &&
        slice->pending.length < MOST_EXPRESSIONS * sizeof expression)
        text_add_bytes(&slice->pending, &expression, sizeof expression);
}

static uint32_t argument_of(const struct slice *slice, uint32_t call, uint32_t place)
{
    for (uint32_t i = node_at(slice, call)->first; i < call; i++)
        if (node_at(slice, i)->parent == call && !place--)
            return i;
    return NO_INDEX;
}

/* Goes on to the assignment or the call that gave a variable the value that it had at a moment. */
static void follow(struct slice *slice, uint32_t part, size_t moment)
{
    const struct trace *trace = slice->trace;
    const struct manifest *manifest = trace->manifest;
    const struct debug_node *wanted = node_at(slice, part);
    const int64_t end = wanted->offset + (int64_t)type_at(slice, part)->size;
    while (moment--) {
        const struct trace_event *event = &trace->events[moment];
        if (event->kind != TRACE_STORE || event->object != wanted->object || event->offset >= end ||
            event->offset + event->size <= wanted->offset)
            continue;
        const struct trace_frame *frame = &trace->frames[event->frame];
        uint32_t node = manifest->points.rows[event->point].node;
        if (node == NO_INDEX && frame->call != NO_INDEX)
            add_pending(slice, (struct expression){
                                   argument_of(slice, manifest->points.rows[frame->call].node,
                                               manifest->objects.rows[event->object].parameter),
                                   frame->parent, moment});
        while (node != NO_INDEX && node_at(slice, node)->kind != DEBUG_ASSIGNMENT)
            node = node_at(slice, node)->parent;
        add_pending(slice, (struct expression){node, event->frame, moment});
        return;
    }
}

static void add_part(struct slice *slice, uint32_t part, size_t moment)
{
    const struct debug_node *node = node_at(slice, part);
    SCOPED struct text value = {0};
    text_add_bytes(&slice->objects, &node->object, sizeof node->object);
    if (show_part(&value, slice->trace, moment, node->type, node->object, node->offset,
                  MOST_NUMBERS) == TRACE_KNOWN)
        add_value(slice, part, &value);
    follow(slice, part, moment);
}

/* The value that a part of the faulty expression has loaded. */
static void add_load(struct slice *slice, uint32_t load, size_t start)
{
    const struct trace *trace = slice->trace;
    for (size_t at = slice->at.moment; at-- > start;) {
        const struct trace_event *event = &trace->events[at];
        SCOPED struct text value = {0};
        if (event->kind != TRACE_LOAD || event->continues || event->object == NO_INDEX ||
            trace->manifest->points.rows[event->point].node != load)
            continue;
        if (show_part(&value, trace, slice->at.moment, node_at(slice, load)->type, event->object,
                      event->offset, MOST_NUMBERS) == TRACE_KNOWN)
            add_value(slice, load, &value);
        return;
    }
}

void add_to_slice(struct slice *slice, uint32_t node, uint32_t frame, size_t moment)
{
    for (uint32_t i = node_at(slice, node)->first; i <= node && is_on_stack(slice, frame); i++)
        if (node_at(slice, i)->kind == DEBUG_PART && is_shown(slice, i) &&
            has_kept_value(slice, i, moment))
            add_part(slice, i, moment);
}

/* The moment of the faulty statement's step. The fault's own moment goes back to before the first
 * store of the expression, so that in `a[i++]` the value is that of the index. */
static size_t rewind_statement(struct slice *slice, uint32_t node)
{
    const struct trace *trace = slice->trace;
    for (size_t at = slice->at.moment; at--;) {
        const struct trace_event *event = &trace->events[at];
        if (event->kind == TRACE_STEP && event->frame == slice->at.frame)
            return at;
        if (event->kind == TRACE_STORE &&
            node_holds(trace->manifest, node, trace->manifest->points.rows[event->point].node))
            slice->at.moment = at;
    }
    return 0;
}

static bool has_condition(const struct debug_node *node)
{
    return (node->kind == DEBUG_LOOP || node->kind == DEBUG_BRANCH) && node->object != NO_INDEX;
}

/* Where the expression has no values of its own, as with a barrier or an unset variable, the
 * nearest condition around it has those that say how the work-item came there. */
void take_slice(struct slice *slice)
{
    uint32_t node = slice->at.node;
    if (!slice->at.is_only_one || node_at(slice, node)->control & slice->doubtful)
        slice->doubtful |= DEPENDS_ON_ROUND;
    node = has_condition(node_at(slice, node)) ? node_at(slice, node)->object : node;
    const size_t start = rewind_statement(slice, node);
    slice->values = json_array();
    add_to_slice(slice, node, slice->at.frame, slice->at.moment);
    for (uint32_t i = node_at(slice, node)->first; i < node; i++)
        if (node_at(slice, i)->kind == DEBUG_LOAD && is_shown(slice, i))
            add_load(slice, i, start);
    for (size_t next = 0; next < slice->pending.length; next += sizeof(struct expression)) {
        const struct expression earlier = *(const struct expression *)(slice->pending.bytes + next);
        add_to_slice(slice, earlier.node, earlier.frame, earlier.moment);
    }
    for (; node != NO_INDEX && !json_array_size(slice->values); node = node_at(slice, node)->parent)
        if (has_condition(node_at(slice, node)))
            add_to_slice(slice, node_at(slice, node)->object, slice->at.frame, slice->at.moment);
}

void slice_free(struct slice *slice)
{
    json_decref(slice->values);
    text_free(&slice->objects);
    text_free(&slice->pending);
}
