/* Lowers __builtin_memcpy, __builtin_memmove and __builtin_memset. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/lower/access.h"
#include "rewrite/lower/lower.h"

enum { COUNT = 2 };

static struct access *bytes_at(struct body *body, struct ir *steps, struct node *argument,
                               unsigned mode)
{
    const struct access element = element_at(body, steps, argument);
    const struct type *written = stripped(argument)->type;
    struct access *access = COPY_OF(element);
    access->kind = ACCESS_BYTES;
    access->mode = mode;
    access->element = written->element && written->element->size
                          ? written->element
                          : NEW_WITH(struct type, TYPE_INTEGER, .name = "uchar", .shown = "byte",
                                     .size = 1, .align = 1);
    access->bytes = access->extent = access->align = 1;
    access->reach = (struct reach){0};
    return access;
}

/* The bytes that its shadows can take at a time, by the types that the pointers were written with.
 */
static long long step_of(const struct access *to)
{
    long long count = 1, step = sizeof(long long);
    constant_value(to->node->children[COUNT], &count);
    for (const struct access *side = to; side; side = side->second)
        step = align_at(align_at(step, grain_of(side->element)), side->element->align);
    return align_at(step, count);
}

struct ir *lower_memory_call(struct body *body, struct node *node)
{
    struct ir *steps = ir_steps();
    struct access *to = bytes_at(body, steps, node->children[0], CLSAN_WRITE);
    if (node->children[1]->type->kind == TYPE_POINTER)
        to->second = bytes_at(body, steps, node->children[1], CLSAN_READ);
    struct ir *given =
        to->second ? to->second->pointer.value : lower_value(body, steps, node->children[1]);
    struct ir *count = lower_value(body, steps, node->children[COUNT]);
    struct ir *call = ir_new(IR_CALL, node->name, OPERANDS(to->pointer.value, given, count));
    for (struct access *side = to; side; side = side->second) {
        side->call = call;
        side->size = side->count = ir_cast(named_type("size_t"), count);
        side->extent = step_of(to);
    }
    return marked_access(body, steps, to, ir_cast(&void_type, call));
}
