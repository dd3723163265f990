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
    struct ir *ir =
        NEW_WITH(struct ir, .kind = kind, .text = text, .is_repeatable = kind == IR_NAME);
    for (int i = 0; i < count; i++)
        ir_add(ir, operands[i]);
    return ir;
}

struct ir *ir_typed(const struct type *type, struct ir *ir)
{
    ir->type = type;
    return ir;
}

struct ir *ir_source(struct node *node)
{
    return NEW_WITH(struct ir, .kind = IR_SOURCE, .type = node->type, .source = node,
                    .first = node->first, .last = node->last, .slots = node->children);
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
        ir_typed(source ? source->type : operand->type, ir_new(IR_MARKER, NULL, 1, &operand));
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

struct ir *ir_int(long long value)
{
    return ir_name(arena_format(value < 0 ? "(%lld)" : "%lld", value));
}

struct ir *ir_bits(uint64_t bits)
{
    return ir_name(arena_format("%#" PRIx64 "ul", bits));
}

struct ir *ir_after(struct ir *first, const char *label, struct ir *statement)
{
    if (!label)
        return ir_new(IR_IF_ELSE, NULL,
                      OPERANDS(ir_sequence(first->operands[0], 0), ir_nothing(), statement));
    return ir_new(IR_IF_ELSE, NULL,
                  OPERANDS(1, ir_list(first, ir_goto(label)), ir_labelled(label, statement)));
}

/* An attribute that followed the label at once would be the label's. */
struct ir *ir_labelled(const char *label, struct ir *statement)
{
    return ir_joined(ir_label(label),
                     ir_new(IR_IF_ELSE, NULL, OPERANDS(0, ir_nothing(), statement)));
}

/* The first token of the pragma or the attribute that ends before `token`; else `token`. */
static int hint_before(const struct token *tokens, int token)
{
    int open = token - 1;
    if (tokens[open].kind == TOKEN_DIRECTIVE)
        return open;
    if (!token_is(&tokens[open], ")"))
        return token;
    while (tokens[--open].depth > tokens[token].depth)
        continue;
    return token_in(&tokens[open - 1], "__attribute__ __attribute") ? open - 1 : token;
}

void take_in_pragmas(struct ir *statement, int index)
{
    struct node **slots = arena_array((size_t)statement->count, sizeof *slots);
    memcpy(slots, statement->slots, (size_t)statement->count * sizeof *slots);
    struct node *slot = slots[index] = COPY_OF(*slots[index]);
    for (int first; (first = hint_before(slot->unit->tokens.at, slot->first)) < slot->first;)
        slot->first = first;
    statement->operands[index] = ir_slice(statement, index, index + 1, slot->first, slot->last);
    statement->slots = slots;
}

struct ir *ir_lane(const struct type *type, struct ir *value, int lane)
{
    value = ir_cast(type->plain, value);
    return type->kind == TYPE_VECTOR ? ir_member(value, arena_format("s%x", lane)) : value;
}

struct ir *ir_and(struct ir *left, struct ir *right)
{
    return left ? ir_binary(left, "&&", right) : right;
}

struct ir *ir_then(struct ir *steps, struct ir *value)
{
    if (!steps->count)
        return value;
    ir_add(steps, value);
    return ir_typed(value->type, steps);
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
