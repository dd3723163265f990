/* The events of a trace that hold bytes or addresses. */
#include "device/trace.h"
#include "rewrite/checks/trace/events.h"
#include "rewrite/checks/trace/tables.h"
#include "rewrite/lower/access.h"

enum {
    SAVED_BY_NAME = 1 << CLSAN_EVENT_TABLE_SHIFT,
    SAVED_BY_ADDRESS = 2 << CLSAN_EVENT_TABLE_SHIFT
};

struct ir *event_at(unsigned point, unsigned kind, struct ir *where, struct ir *bytes)
{
    const bool is_saved = kind == CLSAN_EVENT_ENTER || kind == CLSAN_EVENT_DECLARE;
    return ir_helper("clsan_trace_event", ir_here(), point, kind | (is_saved ? SAVED_BY_NAME : 0),
                     where, bytes);
}

static struct ir *bytes_at(enum space space, struct ir *pointer)
{
    return space == SPACE_LOCAL ? ir_helper("CLSAN_HIDDEN", pointer) : ir_bytes(space, pointer);
}

/* Bytes from `start` on: see CLSAN_TRACE_BYTES. */
struct run {
    enum space space;
    struct ir *start, *first, *end;
};

static struct ir *recording(unsigned point, struct ir *tag, struct ir *where, struct run run)
{
    return ir_helper(arena_format("clsan_trace_%s", space_word(run.space)), ir_here(), point, tag,
                     where, bytes_at(run.space, run.start), run.first, run.end);
}

/* Clang gives wait_group_events a generic pointer even where the language has none. */
static bool has_generic_pointers(struct twin *twin)
{
    static int answer = -1;
    if (answer < 0) {
        answer = 0;
        LIST_EACH (const struct node, node, twin->program->nodes)
            answer |= node->unit->dialect.has_generic && node->type->kind == TYPE_POINTER &&
                      node->type->element->space == SPACE_GENERIC;
    }
    return answer;
}

static void trace_address(struct body *body, struct ir *steps, unsigned point, enum space space,
                          struct ir *start, struct ir *size)
{
    const unsigned object = body->twin->manifest.points.rows[point].object;
    start = bytes_at(space, start);
    ir_add(steps, ir_helper("clsan_trace_address", ir_here(), point, object, space == SPACE_LOCAL,
                            0, ir_address(start), size));
    if (space != SPACE_CONSTANT && has_generic_pointers(body->twin))
        ir_add(steps,
               ir_helper("clsan_trace_address", ir_here(), point, object, space == SPACE_LOCAL, 1,
                         ir_address(ir_bytes(SPACE_GENERIC, start)), size));
    if (space == SPACE_LOCAL)
        ir_add(steps, ir_helper("clsan_mirror_local", ir_here(), start, size));
}

void trace_variable(struct body *body, struct ir *steps, const struct variable *variable,
                    struct ir *from, struct ir *size)
{
    const enum space space = variable->type->space;
    const unsigned point = add_variable_point(body->twin, variable->function, variable,
                                              object_index(body->twin, variable));
    if (space != SPACE_PRIVATE || variable->region >> CLSAN_REGION_ESCAPED == 1)
        trace_address(body, steps, point, space, ir_prefix("&", ir_name(variable->name)),
                      ir_int(variable->type->size));
    const unsigned kind = space == SPACE_PRIVATE ? CLSAN_EVENT_STORE : CLSAN_EVENT_SEEN;
    if (size)
        ir_add(steps, recording(point, ir_int(kind | SAVED_BY_NAME), ir_int(0),
                                (struct run){space, ir_prefix("&", from), ir_int(0), size}));
}

void trace_argument(struct body *body, struct ir *steps, const struct variable *parameter)
{
    const unsigned point = add_variable_point(body->twin, body->function, parameter,
                                              (unsigned)parameter->parameter_index);
    trace_address(body, steps, point, parameter->type->element->space, ir_name(parameter->name),
                  ir_arrow(provenance_of(body, parameter), "size"));
}

void trace_result(struct body *body, struct ir *steps, const struct node *node, struct ir *result)
{
    ir_add(steps, recording(add_point(body->twin, node, NO_INDEX, SPACE_PRIVATE),
                            ir_int(CLSAN_EVENT_RESULT), ir_int(0),
                            (struct run){SPACE_PRIVATE, ir_prefix("&", result), ir_int(0),
                                         ir_sizeof(result)}));
}

/* A private variable is named, since a jump may pass the event that gives its address. */
static struct ir *traced_access(struct body *body, const struct access *access, unsigned kind,
                                struct ir *first, struct ir *end)
{
    const struct variable *variable = access->space == SPACE_PRIVATE ? access->variable : NULL;
    const unsigned point =
        add_point(body->twin, access->node,
                  variable ? object_index(body->twin, variable) : NO_INDEX, access->space);
    const struct run run = {access->space, access->pointer.value, first, end};
    const bool stores = kind == CLSAN_EVENT_STORE;
    struct ir *steps = ir_steps(), *address = ir_address(bytes_at(run.space, run.start));
    if (variable)
        return recording(point, ir_int(kind | (stores ? SAVED_BY_NAME : 0)),
                         ir_binary(address, "-", ir_address(ir_prefix("&", access->place.whole))),
                         run);
    struct ir *tag = ir_int(kind | (stores && run.space != SPACE_GLOBAL ? SAVED_BY_ADDRESS : 0));
    struct ir *from = ir_binary(address, "+", first), *size = ir_binary(end, "-", first);
    if (access->pointer.provenance)
        tag = ir_binary(tag, "|",
                        ir_binary(ir_arrow(access->pointer.provenance, "object"), "<<",
                                  CLSAN_EVENT_OBJECT_SHIFT));
    if (stores && run.space != SPACE_PRIVATE)
        ir_add(steps, ir_helper("clsan_trace_writer", ir_here(), point, run.space == SPACE_GENERIC,
                                from, size, 1, 0));
    if (stores && (run.space == SPACE_LOCAL || run.space == SPACE_GENERIC))
        ir_add(steps, ir_helper("clsan_mirror_store", ir_here(), from, size));
    return ir_then(steps, recording(point, tag, address, run));
}

static struct ir *traced_whole(struct body *body, const struct access *access, unsigned kind)
{
    return traced_access(body, access, kind, ir_int(access->place.front),
                         ir_binary(access->size, "-", access->place.back));
}

/* Puts `after` behind what a marker holds, and keeps its value. */
static void follow(struct ir *marker, struct ir *steps, const struct type *type, struct ir *after)
{
    struct ir *value = type->kind == TYPE_VOID ? NULL : keep(steps, type, marker->operands[0]);
    if (!value)
        ir_add(steps, marker->operands[0]);
    ir_add(steps, after);
    marker->operands[0] = value ? ir_then(steps, value) : steps;
}

/* The group's first work-item stands for an asynchronous copy. */
static void trace_copy(struct body *body, struct ir *marker, const struct access *to)
{
    struct ir *count =
        ir_binary(ir_new(IR_CALL, device_name("clsan_leads_group"), 0, NULL), "*", to->count);
    marker->operands[0] =
        ir_sequence(ir_helper("clsan_trace_writer", ir_here(),
                              add_point(body->twin, to->node, NO_INDEX, to->space), 0,
                              ir_address(to->pointer.value), to->size, count,
                              ir_binary(to->stride, "*", to->size)),
                    marker->operands[0]);
}

static void trace_access(struct body *body, struct ir *marker, struct access *access)
{
    if (access->kind == ACCESS_COPY)
        trace_copy(body, marker, access);
    if (access->kind == ACCESS_COPY || access->kind == ACCESS_WAIT || access->kind == ACCESS_TEXEL)
        return;
    if (access->mode & CLSAN_WRITE) {
        struct ir *stores = traced_whole(body, access, CLSAN_EVENT_STORE),
                  *inside = ir_in_context("inside");
        if (access->kind == ACCESS_ATOMIC && access->second)
            stores = ir_sequence(stores, traced_whole(body, access->second, CLSAN_EVENT_STORE));
        follow(marker, ir_steps(),
               access->update                 ? access->update->type
               : access->kind == ACCESS_BYTES ? &void_type
               : marker->operands[0]->type    ? marker->operands[0]->type
                                              : marker->type,
               stores);
        struct ir *partial =
            traced_access(body, access, CLSAN_EVENT_STORE, ir_cast(&uint_type, inside),
                          ir_binary(inside, ">>", 32));
        access->after_partial_write = access->after_partial_write
                                          ? ir_sequence(access->after_partial_write, partial)
                                          : partial;
    }
    if (access->mode & CLSAN_READ)
        marker->operands[0] =
            ir_sequence(traced_whole(body, access, CLSAN_EVENT_LOAD), marker->operands[0]);
}

/* Of an lvalue that is certainly inside its object, and so has no marker of its own. */
static struct ir *traced_certain_store(struct body *body, struct ir *steps, struct node *lvalue)
{
    const struct place place = find_place(body, steps, lvalue);
    const struct access access = {
        .node = lvalue,
        .pointer = {ir_prefix("&", place.object), place.pointer.provenance},
        .space = place.space,
        .size = ir_sizeof(place.object),
        .place = place,
        .variable = place.root->variable};
    return traced_whole(body, &access, CLSAN_EVENT_STORE);
}

static bool is_traced_lvalue(struct node *lvalue)
{
    const struct variable *variable = root_of(lvalue)->variable;
    return is_lvalue(lvalue) && is_certain(lvalue) && (!variable || is_traceable(variable));
}

void trace_memory(struct body *body, struct ir *marker)
{
    struct node *node = marker->source;
    struct ir *steps = ir_steps();
    if (marker->role == ROLE_ACCESS) {
        trace_access(body, marker, marker->details);
    } else if (marker->role == ROLE_NODE && node->kind == NODE_ASSEMBLY) {
        struct ir *all = ir_new(IR_ONCE, NULL, OPERANDS(marker->operands[0]));
        for (int i = 0; i < node->count; i++)
            if (is_in_place(node->children[i]) && is_traced_lvalue(node->children[i]))
                ir_add(steps, traced_certain_store(body, steps, node->children[i]));
        ir_add(all, ir_then(steps, ir_nothing()));
        marker->operands[0] = all;
    } else if (marker->role == ROLE_POINTER_SET ||
               (marker->role == ROLE_NODE &&
                (node->kind == NODE_ASSIGN || node->kind == NODE_STEP) && !sets_provenance(node) &&
                needs_no_check(body, node->children[0]) && is_traced_lvalue(node->children[0]))) {
        struct ir *store = traced_certain_store(body, steps, node->children[0]);
        follow(marker, steps, node->type, store);
    }
}
