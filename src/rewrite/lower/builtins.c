/* Lowers the built-ins whose accesses to memory are known. Any other stays a source node. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/lower/access.h"
#include "rewrite/lower/lower.h"

enum { MOST_ARGUMENTS = 8, UPDATE = CLSAN_READ | CLSAN_WRITE };

static const struct atomic *atomic_named(const struct node *call)
{
    static const struct atomic atomics[] = {
        {"add fetch_add", UPDATE, 1, STORES_COMBINED, "+", 0},
        {"sub fetch_sub", UPDATE, 1, STORES_COMBINED, "-", 0},
        {"and fetch_and", UPDATE, 1, STORES_COMBINED, "&", 0},
        {"or fetch_or", UPDATE, 1, STORES_COMBINED, "|", 0},
        {"xor fetch_xor", UPDATE, 1, STORES_COMBINED, "^", 0},
        {"inc", UPDATE, 0, STORES_COMBINED, "+", 1},
        {"dec", UPDATE, 0, STORES_COMBINED, "-", 1},
        {"min fetch_min", UPDATE, 1, STORES_CHOSEN, "<", 0},
        {"max fetch_max", UPDATE, 1, STORES_CHOSEN, ">", 0},
        {"xchg exchange", UPDATE, 1, STORES_GIVEN, NULL, 0},
        {"cmpxchg compare_exchange_strong compare_exchange_weak", UPDATE, 2, STORES_IF_EQUAL, NULL,
         0},
        {"flag_test_and_set", UPDATE, 0, STORES_GIVEN, NULL, 1},
        {"flag_clear", CLSAN_WRITE, 0, STORES_GIVEN, NULL, 0},
        {"store init", CLSAN_WRITE, 1, STORES_GIVEN, NULL, 0},
        {"load", CLSAN_READ, 0, STORES_NOTHING, NULL, 0},
    };
    if (!starts_with(call->name, "atomic_") && !starts_with(call->name, "atom_"))
        return NULL;
    const char *start = strchr(call->name, '_') + 1;
    const char *name = arena_string(
        start, strlen(start) - (ends_with(start, "_explicit") ? strlen("_explicit") : 0));
    for (size_t i = 0; i < COUNT_OF(atomics); i++)
        if (word_in(name, atomics[i].names) && call->count > atomics[i].operands)
            return &atomics[i];
    return NULL;
}

static bool has_pointer_at(const struct node *call, int index)
{
    return index >= 0 && index < call->count && call->count <= MOST_ARGUMENTS &&
           call->children[index]->type->kind == TYPE_POINTER;
}

/* What a built-in does through which of its arguments. */
struct family {
    int pointer; /* -1 if it is not known */
    enum access_kind kind;
    unsigned mode, second_mode; /* the second is for argument 1, if that is a pointer too */
};

static struct family family_of(const struct node *call)
{
    const int last = call->count - 1;
    if (calls_family(call, "vload") && last == 1)
        return (struct family){last, ACCESS_VECTOR, CLSAN_READ, 0};
    if (calls_family(call, "vstore") && last == 2)
        return (struct family){last, ACCESS_VECTOR, CLSAN_WRITE, 0};
    if (has_second_result(call))
        return (struct family){last, ACCESS_RESULT, CLSAN_WRITE, 0};
    if (atomic_named(call))
        return (struct family){0, ACCESS_ATOMIC, atomic_named(call)->mode, UPDATE};
    if (calls_builtin(call,
                      last == 3 ? "async_work_group_copy" : "async_work_group_strided_copy") &&
        last >= 3 && has_pointer_at(call, 1))
        return (struct family){0, ACCESS_COPY, CLSAN_WRITE, CLSAN_READ};
    return (struct family){calls_builtin(call, "wait_group_events") && last == 1 ? 1 : -1,
                           ACCESS_WAIT, CLSAN_READ, 0};
}

struct access element_at(struct body *body, struct ir *steps, struct node *argument)
{
    const struct program *program = body->twin->program;
    const struct type *element = argument->type->element;
    struct node *node = stripped(argument);
    if (node->type->kind != TYPE_POINTER || !node->type->element->size)
        node = argument;
    const enum space space = node->type->element->space;
    return (struct access){
        .node = argument->parent,
        .pointer = lower_pointer(body, steps, node),
        .may_be_outside = true,
        .may_be_lost = pointer_facts_of(node).may_be_lost,
        .space = space,
        .bytes = element->size,
        .align = element->align,
        .element = element,
        .regions = shadowed_among(program, regions_of(program, argument) & program->regions[space]),
        .reach = {argument, VISIT_ARGUMENT},
        .extent = element->size};
}

/* vloadN, vload_halfN and vloada_halfN, and the stores, which may name a rounding mode. */
static void widen_to_vector(struct access *access, int index)
{
    const struct vector_access vector = vector_access_of(access->node);
    struct ir *count = ir_cast(named_type("size_t"), access->call->operands[index]);
    access->pointer.value =
        ir_binary(access->pointer.value, "+", ir_binary(count, "*", vector.stride));
    access->extent = access->bytes *= vector.lanes;
    access->align *= vector.is_aligned ? vector.stride : 1;
}

/* Puts an argument in a variable, so that a check can lower it. */
static void take_count(struct ir *steps, struct access *access, int index)
{
    struct ir **count = &access->call->operands[index];
    access->count = *count = keep(steps, access->node->children[index]->type, *count);
}

static void describe_copy(struct ir *steps, struct access *to, struct access *from)
{
    enum { COUNT = 2, STRIDE };
    to->reach = from->reach = (struct reach){0};
    to->stride = from->stride = ir_int(1);
    if (to->call->count > 4)
        (to->space == SPACE_LOCAL ? from : to)->stride = to->call->operands[STRIDE];
    take_count(steps, to, COUNT);
}

/* The arguments keep the types that they were written with, so that the driver picks the overload
 * that it picked for the original. */
struct ir *lower_builtin(struct body *body, struct node *node)
{
    if (is_memory_call(node))
        return lower_memory_call(body, node);
    if (block_lanes(node))
        return lower_block_io(body, node);
    const struct family family = family_of(node);
    if (!has_pointer_at(node, family.pointer))
        return NULL;
    struct ir *steps = ir_steps(), *call = ir_new(IR_CALL, node->name, 0, NULL);
    struct access *accesses = arena_array((size_t)node->count, sizeof *accesses),
                  *access = &accesses[family.pointer];
    for (int i = 0; i < node->count; i++) {
        if (has_pointer_at(node, i))
            accesses[i] = element_at(body, steps, node->children[i]);
        ir_add(call, has_pointer_at(node, i)
                         ? accesses[i].pointer.value
                         : lower_value(body, steps, stripped(node->children[i])));
        accesses[i].mode = i == family.pointer ? family.mode : family.second_mode;
        accesses[i].call = call;
    }
    access->kind = family.kind;
    access->atomic = atomic_named(node);
    access->second = family.second_mode && has_pointer_at(node, 1) ? &accesses[1] : NULL;
    if (family.kind == ACCESS_VECTOR) {
        widen_to_vector(access, family.pointer - 1);
    } else if (family.kind == ACCESS_COPY) {
        describe_copy(steps, access, &accesses[1]);
    } else if (family.kind == ACCESS_WAIT) {
        take_count(steps, access, 0);
        access->align = 1;
        access->size =
            ir_binary(access->count, "*", ir_sizeof(ir_prefix("*", access->pointer.value)));
    }
    return marked_access(body, steps, access, call);
}
