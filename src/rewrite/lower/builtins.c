/* Lowers the built-ins whose accesses to memory are known. Any other stays a source node. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/lower/access.h"
#include "rewrite/lower/lower.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 8, UPDATE = CLSAN_READ | CLSAN_WRITE };

/* A call whose arguments have been evaluated. */
struct arguments {
    struct body *body;
    struct node *node;
    struct ir *steps, *call;
    struct pointer pointers[MOST_ARGUMENTS];
    enum space spaces[MOST_ARGUMENTS];
};

static bool has_pointer_at(const struct node *call, int index)
{
    return index >= 0 && index < call->count && call->count <= MOST_ARGUMENTS &&
           call->children[index]->type->kind == TYPE_POINTER;
}

/* The arguments keep the types that they were written with, so that the driver picks the overload
 * that it picked for the original. */
static struct arguments evaluate_arguments(struct body *body, struct node *call)
{
    struct arguments arguments = {.body = body,
                                  .node = call,
                                  .steps = ir_steps(),
                                  .call = ir_new(IR_CALL, call->name, 0, NULL)};
    for (int i = 0; i < call->count; i++) {
        struct node *node = stripped(call->children[i]);
        if (!has_pointer_at(call, i)) {
            ir_add(arguments.call, lower_value(body, arguments.steps, node));
            continue;
        }
        if (node->type->kind != TYPE_POINTER || !node->type->element->size)
            node = call->children[i];
        arguments.pointers[i] = lower_pointer(body, arguments.steps, node);
        arguments.spaces[i] = node->type->element->space;
        ir_add(arguments.call, arguments.pointers[i].value);
    }
    return arguments;
}

/* An access to the one element that the argument at `index` points at. */
static struct access element_at(const struct arguments *arguments, int index, enum access_kind kind,
                                unsigned mode)
{
    struct twin *twin = arguments->body->twin;
    struct node *pointer = arguments->node->children[index];
    const struct type *element = pointer->type->element;
    const enum space space = arguments->spaces[index];
    return (struct access){.kind = kind,
                           .node = arguments->node,
                           .pointer = arguments->pointers[index],
                           .may_be_outside = true,
                           .space = space,
                           .mode = mode,
                           .bytes = element->size,
                           .align = element->align,
                           .element = element,
                           .regions =
                               shadowed_among(twin->program, regions_of(twin->program, pointer) &
                                                                 twin->program->regions[space]),
                           .reach = reach_of(&twin->proofs.terms, pointer),
                           .extent = element->size,
                           .call = arguments->call};
}

static struct access *finished(const struct arguments *arguments, struct access access)
{
    return finish_access(arguments->body, arguments->steps, access);
}

static struct ir *marked(const struct arguments *arguments, struct access *access)
{
    return ir_then(arguments->steps,
                   ir_marker(ROLE_ACCESS, arguments->node, access, arguments->call));
}

/* vloadN, vload_halfN and vloada_halfN, and the stores, which may name a rounding mode. The aligned
 * forms step over 3 halves as over 4. */
static struct ir *vector_access(struct body *body, struct node *call)
{
    const bool loads = starts_with(call->name, "vload");
    const int last = loads ? 1 : 2;
    if ((!loads && !starts_with(call->name, "vstore")) || call->count != last + 1 ||
        !has_pointer_at(call, last))
        return NULL;
    const long long digits = strtol(call->name + strcspn(call->name, "123468"), NULL, 10);
    const long long lanes = digits ? digits : 1;
    const bool is_aligned = strstr(call->name, "a_half");
    const long long stride = is_aligned && lanes == 3 ? 4 : lanes;

    const struct arguments arguments = evaluate_arguments(body, call);
    struct access access =
        element_at(&arguments, last, ACCESS_VECTOR, loads ? CLSAN_READ : CLSAN_WRITE);
    struct ir *index = ir_cast(named_type("size_t"), arguments.call->operands[last - 1]);
    access.pointer.value = ir_binary(access.pointer.value, "+", ir_binary(index, "*", stride));
    access.extent = access.bytes *= lanes;
    access.align *= is_aligned ? stride : 1;
    access.reach = reach_beyond(&body->twin->proofs.terms, access.reach, call->children[last - 1],
                                stride * access.element->size);
    return marked(&arguments, finished(&arguments, access));
}

static struct ir *second_result(struct body *body, struct node *call)
{
    if (!word_in(call->name, "sincos fract modf frexp lgamma_r remquo") ||
        !has_pointer_at(call, call->count - 1))
        return NULL;
    const struct arguments arguments = evaluate_arguments(body, call);
    return marked(&arguments, finished(&arguments, element_at(&arguments, call->count - 1,
                                                              ACCESS_RESULT, CLSAN_WRITE)));
}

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

static struct ir *atomic_access(struct body *body, struct node *call)
{
    const struct atomic *atomic = atomic_named(call);
    if (!atomic || !has_pointer_at(call, 0))
        return NULL;
    const struct arguments arguments = evaluate_arguments(body, call);
    struct access *access =
        finished(&arguments, element_at(&arguments, 0, ACCESS_ATOMIC, atomic->mode));
    access->atomic = atomic;
    if (has_pointer_at(call, 1))
        access->second = finished(&arguments, element_at(&arguments, 1, ACCESS_ATOMIC, UPDATE));
    return marked(&arguments, access);
}

/* Puts an argument in a variable, so that a check can lower it. */
static struct ir *count_at(const struct arguments *arguments, int index)
{
    struct ir **count = &arguments->call->operands[index];
    return *count = keep(arguments->steps, arguments->node->children[index]->type, *count);
}

static struct ir *async_copy(struct body *body, struct node *call)
{
    enum { TO, FROM, COUNT, STRIDE };
    const bool is_strided = calls_builtin(call, "async_work_group_strided_copy");
    if ((!is_strided && !calls_builtin(call, "async_work_group_copy")) ||
        call->count != 4 + is_strided || !has_pointer_at(call, TO) || !has_pointer_at(call, FROM))
        return NULL;
    const struct arguments arguments = evaluate_arguments(body, call);
    struct access *to = finished(&arguments, element_at(&arguments, TO, ACCESS_COPY, CLSAN_WRITE));
    struct access *from = to->second =
        finished(&arguments, element_at(&arguments, FROM, ACCESS_COPY, CLSAN_READ));
    to->reach = from->reach = (struct reach){0};
    to->stride = from->stride = ir_int(1);
    if (is_strided)
        (to->space == SPACE_LOCAL ? from : to)->stride = arguments.call->operands[STRIDE];
    to->count = count_at(&arguments, COUNT);
    return marked(&arguments, to);
}

static struct ir *wait_for_copies(struct body *body, struct node *call)
{
    if (!calls_builtin(call, "wait_group_events") || call->count != 2 || !has_pointer_at(call, 1))
        return NULL;
    const struct arguments arguments = evaluate_arguments(body, call);
    struct access list = element_at(&arguments, 1, ACCESS_WAIT, CLSAN_READ);
    list.count = count_at(&arguments, 0);
    list.align = 1;
    list.size = ir_binary(list.count, "*", ir_sizeof(ir_prefix("*", list.pointer.value)));
    return marked(&arguments, finished(&arguments, list));
}

struct ir *lower_builtin(struct body *body, struct node *call)
{
    static struct ir *(*const families[])(struct body *, struct node *) = {
        vector_access, second_result, atomic_access, async_copy, wait_for_copies};
    struct ir *lowered = NULL;
    for (size_t i = 0; !lowered && i < COUNT_OF(families); i++)
        lowered = families[i](body, call);
    return lowered;
}
