#include "rewrite/tree/ir.h"

#include <inttypes.h>

void ir_add(struct ir *ir, struct ir *operand)
{
    struct list operands = {(void **)ir->operands, (size_t)ir->count};
    list_add(&operands, operand);
    ir->operands = (struct ir **)operands.items;
    ir->count++;
}

struct ir *ir_new(enum ir_kind kind, const char *text, int count, struct ir *const *operands)
{
    struct ir *ir = NEW(struct ir);
    *ir = (struct ir){.kind = kind, .text = text, .is_repeatable = kind == IR_NAME};
    for (int i = 0; i < count; i++)
        ir_add(ir, operands[i]);
    return ir;
}

static struct ir *typed(const struct type *type, struct ir *ir)
{
    ir->type = type;
    return ir;
}

struct ir *ir_source(struct node *node)
{
    struct ir *ir = NEW(struct ir);
    *ir = (struct ir){.kind = IR_SOURCE,
                      .type = node->type,
                      .source = node,
                      .first = node->first,
                      .last = node->last,
                      .slots = node->children};
    return ir;
}

struct ir *ir_slice(const struct ir *source, int from, int to, int first, int last)
{
    struct ir *slice = ir_source(source->source);
    slice->first = first;
    slice->last = last;
    slice->slots = source->slots + from;
    for (int i = from; i < to; i++)
        ir_add(slice, source->operands[i]);
    return slice;
}

struct ir *ir_marker(enum role role, struct node *source, void *details, struct ir *operand)
{
    struct ir *marker =
        typed(source ? source->type : operand->type, ir_new(IR_MARKER, NULL, 1, &operand));
    marker->role = role;
    marker->source = source;
    marker->details = details;
    return marker;
}

bool is_marker(const struct ir *ir, enum role role)
{
    return ir->kind == IR_MARKER && ir->role == role;
}

struct node *written_as(const struct ir *ir, enum node_kind kind)
{
    const bool is_whole = ir->kind == IR_SOURCE && ir->count == ir->source->count;
    return is_whole && ir->source->kind == kind ? ir->source : NULL;
}

struct ir *ir_name(const char *name)
{
    return ir_new(IR_NAME, name, 0, NULL);
}

struct ir *ir_int(long long value)
{
    return ir_name(arena_format(value < 0 ? "(%lld)" : "%lld", value));
}

struct ir *ir_bits(uint64_t bits)
{
    return ir_name(arena_format("%#" PRIx64 "ul", bits));
}

struct ir *ir_nothing(void)
{
    return ir_cast(&void_type, ir_int(0));
}

struct ir *ir_type(const struct type *type)
{
    return typed(type, ir_new(IR_TYPE, NULL, 0, NULL));
}

const char *device_name(const char *name)
{
    return arena_format("__%s", name);
}

struct ir *ir_device(const char *name)
{
    return ir_name(device_name(name));
}

struct ir *ir_context(void)
{
    return ir_name(OURS "here");
}

struct ir *ir_in_context(const char *member)
{
    return ir_arrow(ir_context(), member);
}

struct ir *ir_prefix(const char *sign, struct ir *operand)
{
    return ir_new(IR_PREFIX, sign, 1, &operand);
}

struct ir *ir_member(struct ir *whole, const char *name)
{
    return ir_new(IR_POSTFIX, arena_format(".%s", name), 1, &whole);
}

struct ir *ir_arrow(struct ir *pointer, const char *name)
{
    return ir_new(IR_POSTFIX, arena_format("->%s", name), 1, &pointer);
}

struct ir *ir_index(struct ir *array, struct ir *index)
{
    return ir_new(IR_INDEX, NULL, OPERANDS(array, index));
}

struct ir *ir_binary(struct ir *left, const char *sign, struct ir *right)
{
    return ir_new(IR_BINARY, sign, OPERANDS(left, right));
}

struct ir *ir_assign(struct ir *lvalue, struct ir *value)
{
    return typed(lvalue->type, ir_binary(lvalue, "=", value));
}

struct ir *ir_choice(struct ir *condition, struct ir *then, struct ir *otherwise)
{
    return ir_new(IR_CHOICE, NULL, OPERANDS(condition, then, otherwise));
}

struct ir *ir_cast(const struct type *type, struct ir *value)
{
    return typed(type, ir_new(IR_CAST, NULL, 1, &value));
}

struct ir *ir_sizeof(struct ir *operand)
{
    return ir_new(IR_CALL, "sizeof", 1, &operand);
}

struct ir *ir_and(struct ir *left, struct ir *right)
{
    return left ? ir_binary(left, "&&", right) : right;
}

struct ir *ir_bytes(enum space space, struct ir *pointer)
{
    return ir_cast(pointer_into(space, named_type("uchar")), pointer);
}

struct ir *ir_address(struct ir *pointer)
{
    return ir_helper("CLSAN_ADDRESS", pointer);
}

struct ir *ir_steps(void)
{
    return ir_new(IR_SEQUENCE, NULL, 0, NULL);
}

struct ir *ir_then(struct ir *steps, struct ir *value)
{
    if (!steps->count)
        return value;
    ir_add(steps, value);
    return typed(value->type, steps);
}

struct ir *ir_statements(enum ir_kind kind)
{
    return ir_new(kind, NULL, 0, NULL);
}

struct ir *ir_if(struct ir *condition, struct ir *then)
{
    return ir_new(IR_IF, NULL, OPERANDS(condition, then));
}

struct ir *ir_jump(const char *keyword, struct ir *operand)
{
    return ir_new(IR_JUMP, keyword, operand != NULL, &operand);
}

struct ir *ir_only_if(struct ir *condition, struct ir *inner)
{
    return ir_new(IR_ONLY_IF, NULL, OPERANDS(condition, inner));
}

struct walk {
    struct ir *(*change)(void *state, struct ir *ir);
    void *state;
    unsigned number;
};

static struct ir *rewritten(const struct walk *walk, struct ir *ir)
{
    if (ir->visit == walk->number)
        return ir;
    ir->visit = walk->number;
    for (int i = 0; i < ir->count; i++) {
        /* A pass may add to a list while it is in it. */
        struct ir *operand = rewritten(walk, ir->operands[i]);
        ir->operands[i] = operand;
    }
    return walk->change(walk->state, ir);
}

struct ir *ir_rewrite(struct ir *root, struct ir *(*change)(void *state, struct ir *ir),
                      void *state)
{
    static unsigned walks;
    return rewritten(&(struct walk){change, state, ++walks}, root);
}
