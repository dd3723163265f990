#include "trace/slice.h"

#include "base/json.h"
#include "trace/show.h"

enum { MOST_VALUES = 8, MOST_NUMBERS = 8, MOST_EXPRESSIONS = 64, LARGEST_VALUE = 128 };

/* One whose variables are to be looked at. */
struct expression {
    uint32_t node, frame;
    size_t moment; /* at which it was evaluated */
    bool is_direct;
};

static const struct debug_node *node_at(const struct slice *slice, uint32_t node)
{
    return &slice->trace->manifest->nodes.rows[node];
}

static const struct debug_type *type_at(const struct slice *slice, uint32_t node)
{
    return &slice->trace->manifest->types.rows[node_at(slice, node)->type];
}

uint32_t current_node(const struct slice *slice, uint32_t frame)
{
    const struct trace *trace = slice->trace;
    if (frame == slice->at.frame)
        return slice->at.node;
    for (const struct trace_frame *at = &trace->frames[slice->at.frame];
         at->parent != NO_INDEX && slice->at.has_only_stack; at = &trace->frames[at->parent])
        if (at->parent == frame)
            return trace->manifest->points.rows[at->call].node;
    return NO_INDEX;
}

static bool is_shown(const struct slice *slice, uint32_t node, enum debug_node_kind kind)
{
    if (node_at(slice, node)->kind != kind)
        return false;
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
        if (is_shown(slice, i, DEBUG_PART) && !has_kept_value(slice, i, moment))
            return false;
    return true;
}

const struct reached_variable *reached_in(const struct slice *slice, uint32_t node)
{
    EACH_IN (const struct reached_variable, variable, slice->reached)
        for (uint32_t i = node_at(slice, node)->first; i <= node; i++)
            if (node_at(slice, i)->kind == DEBUG_PART &&
                node_at(slice, i)->object == variable->object)
                return variable;
    return NULL;
}

static uint64_t doubts_of(const struct slice *slice, uint32_t index)
{
    const struct debug_node *node = node_at(slice, index);
    const bool is_steady = slice->at.steady_since && node->kind == DEBUG_PART &&
                           has_kept_value(slice, index, slice->at.steady_since);
    return index == slice->confirmed
               ? 0
               : node->depends & slice->doubtful & ~(is_steady ? DEPENDS_ON_ROUND : 0);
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
    const uint64_t doubts = doubts_of(slice, index);
    slice->left_out |= doubts;
    if (!doubts)
        json_array_append_new(slice->values,
                              json_pack("{so so}", "name", json_textf("%s", node->text), "value",
                                        json_text(span_of(value))));
}

static void add_pending(struct slice *slice, struct expression expression)
{
    if (expression.node != NO_INDEX && slice->pending.length < MOST_EXPRESSIONS * sizeof expression)
        text_add_bytes(&slice->pending, &expression, sizeof expression);
}

static uint32_t argument_of(const struct slice *slice, uint32_t call, uint32_t place)
{
    for (uint32_t i = node_at(slice, call)->first; i < call; i++)
        if (node_at(slice, i)->parent == call && !place--)
            return i;
    return NO_INDEX;
}

static uint32_t assignment_around(const struct slice *slice, uint32_t node)
{
    while (node != NO_INDEX && node_at(slice, node)->kind != DEBUG_ASSIGNMENT)
        node = node_at(slice, node)->parent;
    return node;
}

/* Goes on to the assignment or the call that gave a variable the value that it had at a moment. */
static void follow(struct slice *slice, uint32_t part, size_t moment, bool is_direct)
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
        const uint32_t node = manifest->points.rows[event->point].node;
        if (node == NO_INDEX && frame->call != NO_INDEX)
            add_pending(slice, (struct expression){
                                   argument_of(slice, manifest->points.rows[frame->call].node,
                                               manifest->objects.rows[event->object].parameter),
                                   frame->parent, moment, is_direct});
        add_pending(slice, (struct expression){assignment_around(slice, node), event->frame, moment,
                                               is_direct});
        return;
    }
}

static bool is_in_scope(const struct slice *slice, uint32_t object, uint32_t frame)
{
    const struct debug_object *variable = &slice->trace->manifest->objects.rows[object];
    const uint32_t token = node_at(slice, current_node(slice, frame))->token;
    return variable->from <= token && token <= variable->until;
}

static void add_part(struct slice *slice, uint32_t part, struct expression within)
{
    const struct debug_node *node = node_at(slice, part);
    const struct debug_type *type = type_at(slice, part);
    const struct reached_variable reached = {node->object,
                                             within.is_direct && (type->kind == DEBUG_POINTER ||
                                                                  type->number == VALUE_SIGNED ||
                                                                  type->number == VALUE_UNSIGNED)};
    SCOPED struct text value = {0};
    text_add_bytes(&slice->reached, &reached, sizeof reached);
    if (is_in_scope(slice, node->object, within.frame) &&
        show_part(&value, slice->trace, within.moment, node->type, node->object, node->offset,
                  MOST_NUMBERS) == TRACE_KNOWN)
        add_value(slice, part, &value);
    follow(slice, part, within.moment, reached.is_direct);
}

/* The value that a part of the faulty expression has loaded. */
static void add_load(struct slice *slice, uint32_t load, size_t start, size_t end)
{
    const struct trace *trace = slice->trace;
    for (size_t at = end; at-- > start;) {
        const struct trace_event *event = &trace->events[at];
        SCOPED struct text value = {0};
        if (event->kind != TRACE_LOAD || event->continues || event->object == NO_INDEX ||
            trace->manifest->points.rows[event->point].node != load)
            continue;
        if (show_part(&value, trace, end, node_at(slice, load)->type, event->object, event->offset,
                      MOST_NUMBERS) == TRACE_KNOWN)
            add_value(slice, load, &value);
        return;
    }
}

static void add_expression(struct slice *slice, struct expression expression)
{
    if (current_node(slice, expression.frame) == NO_INDEX)
        return;
    for (uint32_t i = node_at(slice, expression.node)->first; i <= expression.node; i++)
        if (is_shown(slice, i, DEBUG_PART) && has_kept_value(slice, i, expression.moment))
            add_part(slice, i, expression);
}

void add_to_slice(struct slice *slice, uint32_t node, uint32_t frame, size_t moment)
{
    add_expression(slice, (struct expression){node, frame, moment, false});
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

/* Where an index is a sum with only one term in doubt, the same offset means the same term. */
static uint32_t confirmed_term(const struct slice *slice, uint32_t access)
{
    uint32_t at = access;
    if (!slice->at.has_same_offset || node_at(slice, access)->kind != DEBUG_LOAD)
        return NO_INDEX;
    while (at == access || node_at(slice, at)->kind == DEBUG_SUM) {
        uint32_t term = NO_INDEX;
        for (uint32_t i = node_at(slice, at)->first; i < at; i++) {
            if (node_at(slice, i)->parent != at || !(node_at(slice, i)->depends & slice->doubtful))
                continue;
            if (term != NO_INDEX)
                return NO_INDEX;
            term = i;
        }
        if ((at = term) == NO_INDEX)
            return NO_INDEX;
    }
    return node_at(slice, at)->type != NO_INDEX && type_at(slice, at)->kind == DEBUG_NUMBER
               ? at
               : NO_INDEX;
}

static bool has_condition(const struct debug_node *node)
{
    return (node->kind == DEBUG_LOOP || node->kind == DEBUG_BRANCH) && node->object != NO_INDEX;
}

/* Where the expression has no values of its own, as with a barrier or an unset variable, the
 * nearest condition around it has those that say how the work-item came there. */
void take_slice(struct slice *slice, bool with_stored)
{
    uint32_t node = slice->at.node;
    if (!slice->at.is_only_one || node_at(slice, node)->control & slice->doubtful)
        slice->doubtful |= DEPENDS_ON_ROUND;
    if (has_condition(node_at(slice, node)))
        node = slice->at.node = node_at(slice, node)->object;
    const size_t end = slice->at.moment, start = rewind_statement(slice, node);
    slice->values = json_array();
    slice->confirmed = confirmed_term(slice, node);
    add_expression(slice, (struct expression){node, slice->at.frame, slice->at.moment, true});
    for (uint32_t i = node_at(slice, node)->first; i < node; i++)
        if (is_shown(slice, i, DEBUG_LOAD))
            add_load(slice, i, start, end);
    if (with_stored || !json_array_size(slice->values))
        add_pending(slice, (struct expression){assignment_around(slice, node), slice->at.frame,
                                               start, false});
    for (size_t next = 0; next < slice->pending.length; next += sizeof(struct expression))
        add_expression(slice, *(const struct expression *)(slice->pending.bytes + next));
    for (; node != NO_INDEX && !json_array_size(slice->values); node = node_at(slice, node)->parent)
        if (has_condition(node_at(slice, node)))
            add_to_slice(slice, node_at(slice, node)->object, slice->at.frame, slice->at.moment);
}

void slice_free(struct slice *slice)
{
    json_decref(slice->values);
    text_free(&slice->reached);
    text_free(&slice->pending);
}
