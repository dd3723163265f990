/* Atomic functions. They take no private pointer, so a faulty one is worked out on a copy, and is
 * no longer atomic. */
#include "device/records.h"
#include "finding/kinds.h"
#include "rewrite/analysis/handover.h"
#include "rewrite/builtins/arguments.h"
#include "rewrite/builtins/builtins.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/marks.h"
#include "rewrite/emit/shadow.h"

#include <string.h>

enum { UPDATE = CLSAN_READ | CLSAN_WRITE };

/* In `stored`, V is the value that was there, and A and B are the arguments after the pointer. */
static const struct operation {
    const char *names;
    unsigned mode;
    int operands;
    const char *stored;
} operations[] = {
    {"add fetch_add", UPDATE, 1, "V + A"},
    {"sub fetch_sub", UPDATE, 1, "V - A"},
    {"and fetch_and", UPDATE, 1, "V & A"},
    {"or fetch_or", UPDATE, 1, "V | A"},
    {"xor fetch_xor", UPDATE, 1, "V ^ A"},
    {"min fetch_min", UPDATE, 1, "V < A ? V : A"},
    {"max fetch_max", UPDATE, 1, "V > A ? V : A"},
    {"inc", UPDATE, 0, "V + 1"},
    {"dec", UPDATE, 0, "V - 1"},
    {"xchg exchange", UPDATE, 1, "A"},
    {"cmpxchg", UPDATE, 2, "V == A ? B : V"},
    {"compare_exchange_strong compare_exchange_weak", UPDATE, 2, "V == *A ? B : V"},
    {"flag_test_and_set", UPDATE, 0, "1"},
    {"flag_clear", CLSAN_WRITE, 0, "0"},
    {"store init", CLSAN_WRITE, 1, "A"},
    {"load", CLSAN_READ, 0, NULL},
};

static const struct operation *operation_of(const struct node *call)
{
    if (!starts_with(call->name, "atomic_") && !starts_with(call->name, "atom_"))
        return NULL;
    const char *start = strchr(call->name, '_') + 1;
    const char *name = arena_string(
        start, strlen(start) - (ends_with(start, "_explicit") ? strlen("_explicit") : 0));
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (word_in(name, operations[i].names) && call->count > operations[i].operands)
            return &operations[i];
    return NULL;
}

static const char *filled_in(const char *pattern, const char *old,
                             const struct arguments *arguments)
{
    struct text text = {0};
    for (; *pattern; pattern++) {
        if (*pattern == 'V')
            text_add(&text, old);
        else if (*pattern == 'A' || *pattern == 'B')
            text_add(&text, arguments->texts[1 + *pattern - 'A']);
        else
            text_add_bytes(&text, pattern, 1);
    }
    return arena_keep(&text).bytes;
}

/* An exchange only copies what was there, and atomic_init is a plain write. */
static const char *watched_call(struct frame *frame, const struct arguments *arguments,
                                const struct access *access)
{
    const struct node *call = arguments->call;
    const struct program *program = frame->twin->program;
    struct text steps = {0};
    if (!access->targets)
        return call_with(arguments);
    const unsigned how = (access->mode & CLSAN_READ ? CLSAN_LOADS : 0) |
                         (access->mode & CLSAN_WRITE ? CLSAN_CHANGES : 0) |
                         (calls_builtin(call, "atomic_init") ? CLSAN_PLAIN : 0);
    const char *mark = temporary_mark(frame);
    add_step(&steps, "%s = %s", mark,
             touching(frame, &(struct touch){.access = access,
                                             .targets = access->targets,
                                             .how = how,
                                             .type = access->element,
                                             .count = 1}));
    if (program->checks & GROUP_UNINIT && how & CLSAN_LOADS && !ends_with(call->name, "_xchg") &&
        !calls_family(call, "atomic_exchange"))
        add_step(&steps, "%s", using(frame, call, access->targets, mark));
    if (may_acquire(program, call, frame->unit))
        add_step(&steps, "@WATCHER(has_acquired = 1)");
    return sequence(&steps, call_with(arguments));
}

const char *checked_atomic(struct frame *frame, struct node *call)
{
    const struct operation *operation = operation_of(call);
    if (!operation || !has_pointer_at(call, 0))
        return NULL;
    struct arguments arguments = settle_arguments(frame, call);
    struct access access = element_access(frame, &arguments, 0, operation->mode);
    find_origin(frame, &arguments.steps, &access);
    struct proofs *proofs = &frame->twin->proofs;
    access.proved = claim_inside(proofs, frame->function, call, access.reach, access.bytes,
                                 access.align, access.mode);
    const struct type *type =
        access.element->kind == TYPE_ATOMIC ? access.element->element : access.element;
    const char *copy = scratch(frame, type), *buffer = code("&%s", copy);
    struct text cold = {0};
    add_step(&cold, "%s", gather(frame, &access, buffer));
    const char *result = keep(frame, &cold, type, copy);
    if (operation->stored) {
        add_step(&cold, "%s = %s", copy, filled_in(operation->stored, result, &arguments));
        add_step(&cold, "%s", scatter(frame, &access, buffer));
    }
    const bool has_expected = has_pointer_at(call, 1);
    if (has_expected)
        result = filled_in("V == *A || (*A = V, 0)", result, &arguments);
    const char *checked =
        code("%s ? %s : %s", allows(frame, &access), watched_call(frame, &arguments, &access),
             sequence(&cold, cast(call->type, result)));
    if (has_expected) {
        struct access expected = element_access(frame, &arguments, 1, UPDATE);
        find_origin(frame, &arguments.steps, &expected);
        checked = code("%s && (%s)", allows(frame, &expected), checked);
    }
    return cast(call->type, sequence(&arguments.steps, checked));
}
