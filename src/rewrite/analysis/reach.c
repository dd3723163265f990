#include "rewrite/analysis/reach.h"

#include "rewrite/analysis/flow.h"
#include "rewrite/analysis/pointers.h"

/* The least alignment that the specification gives a buffer's start: that of the largest type of
 * the embedded profile. */
enum { BUFFER_ALIGN = 64 };

static const struct reach unknown = {0};

struct reach reach_moved(struct terms *terms, struct reach from, unsigned count, long long stride)
{
    if (!from.is_known || !stride)
        return unknown;
    const unsigned distance =
        make_term(terms, NULL, TERM_MULTIPLY, count, constant_term(terms, NULL, stride));
    from.offset = make_term(terms, NULL, TERM_ADD, from.offset, distance);
    from.align = align_at(from.align, stride);
    return from;
}

struct reach reach_beyond(struct terms *terms, struct reach from, struct node *index,
                          long long stride)
{
    return from.is_known ? reach_moved(terms, from, term_of(terms, index), stride) : unknown;
}

struct reach reach_of_address(struct terms *terms, struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind == NODE_VARIABLE)
        return (struct reach){true, CLAIM_OWN_SIZE, lvalue->type->size,
                              constant_term(terms, NULL, 0), lvalue->type->align};
    if (lvalue->kind != NODE_ELEMENT)
        return unknown;
    const struct reach start = reach_of(terms, lvalue->children[0]);
    return lvalue->count == 1 ? start
                              : reach_beyond(terms, start, lvalue->children[1], lvalue->type->size);
}

struct reach either_reach(struct terms *terms, struct reach one, struct reach other)
{
    if (!one.is_known || !other.is_known || one.argument != other.argument ||
        one.size != other.size)
        return unknown;
    one.offset = make_term(terms, NULL, TERM_EITHER, one.offset, other.offset);
    one.align = one.align < other.align ? one.align : other.align;
    return one;
}

struct reach reach_of_parameter(struct terms *terms, const struct variable *parameter)
{
    const struct type *element = parameter->type->element;
    const int index = parameter->parameter_index;
    struct reach reach = {true, index, 0, constant_term(terms, NULL, 0),
                          element->space == SPACE_LOCAL ? element->align : BUFFER_ALIGN};
    LIST_EACH (struct node, call, parameter->function->calls) {
        const struct reach given =
            index < call->count ? reach_of(terms, call->children[index]) : unknown;
        reach =
            call_index || parameter->function->is_entry ? either_reach(terms, reach, given) : given;
    }
    return reach;
}

/* The value of one that is never assigned to is kept. While it is worked out, it is unknown. */
static struct reach reach_of_variable(struct terms *terms, struct node *use)
{
    struct variable *variable = use->variable;
    if (!is_plain_variable(variable))
        return unknown;
    if (variable->changes.count)
        return value_at(terms, use);
    if (!variable->reach) {
        variable->reach = NEW(struct reach);
        *variable->reach = value_at(terms, use);
    }
    return *variable->reach;
}

struct reach reach_of(struct terms *terms, struct node *pointer)
{
    if (pointer->type->kind != TYPE_POINTER)
        return unknown;
    switch (pointer->kind) {
    case NODE_PARENTHESES:
    case NODE_CAST:
        return reach_of(terms, pointer->children[0]);
    case NODE_VARIABLE:
        return reach_of_variable(terms, pointer);
    case NODE_STEP:
        return value_of_step(terms, pointer);
    case NODE_ADDRESS:
    case NODE_DECAY:
        return reach_of_address(terms, pointer->children[0]);
    case NODE_BINARY:
        if (!word_in(pointer->operation, "+ -"))
            return unknown;
        const bool is_swapped = pointer->children[0]->type->kind != TYPE_POINTER;
        const long long size = pointer->type->element->size;
        return reach_beyond(terms, reach_of(terms, pointer->children[is_swapped]),
                            pointer->children[!is_swapped],
                            *pointer->operation == '-' ? -size : size);
    default:
        return unknown;
    }
}

/* `are_all` says whether each work-item that passes them gets to the node. */
static struct guard_list guards_at(struct proofs *proofs, const struct node *node, bool *are_all)
{
    /* Of a site with more, the outermost are left out. */
    struct guard guards[16];
    uint32_t count = 0;
    const struct conditions conditions =
        node->owner->has_jumps ? (struct conditions){0} : conditions_at(node, NULL);
    LIST_EACH (const struct fact, fact, conditions.facts)
        if (count < COUNT_OF(guards))
            guards[count++] = (struct guard){term_of(&proofs->terms, fact->subject),
                                             term_of(&proofs->terms, fact->other), fact->orders};
    *are_all = conditions.are_all && count == conditions.facts.count;
    if (!count)
        return (struct guard_list){0};
    const size_t offset = pool_add(&proofs->guards, guards, count * sizeof *guards);
    return (struct guard_list){(uint32_t)(offset / sizeof *guards), count};
}

static int add_claim(struct proofs *proofs, const struct node *node, struct claim claim)
{
    if (proofs->is_off || !claim.term)
        return NO_CLAIM;
    claim.guards = guards_at(proofs, node, &(bool){false});
    return (int)(pool_add(&proofs->claims, &claim, sizeof claim) / sizeof claim);
}

int claim_inside(struct proofs *proofs, const struct node *node, struct reach reach,
                 long long bytes, long long align, unsigned mode)
{
    if (!reach.is_known || reach.align < align || bytes <= 0 || bytes > INT32_MAX)
        return NO_CLAIM;
    return add_claim(proofs, node,
                     (struct claim){reach.offset, reach.argument, (uint64_t)reach.size,
                                    (uint32_t)bytes, (uint32_t)align, .mode = mode});
}

int claim_index(struct proofs *proofs, struct node *index, long long length)
{
    return add_claim(proofs, index,
                     (struct claim){term_of(&proofs->terms, index), CLAIM_OWN_SIZE,
                                    (uint64_t)length, 1, .align = 1});
}

int claim_not_zero(struct proofs *proofs, struct node *divisor)
{
    return add_claim(
        proofs, divisor,
        (struct claim){.term = term_of(&proofs->terms, divisor), .argument = CLAIM_NOT_ZERO});
}

bool add_touch(struct proofs *proofs, const struct node *node, struct reach reach, long long bytes,
               unsigned mode, bool is_whole)
{
    if (proofs->is_off || !reach.is_known || reach.argument < 0 || bytes <= 0 || bytes > INT32_MAX)
        return false;
    bool are_all;
    struct touch_claim touch = {.term = reach.offset,
                                .argument = (uint32_t)reach.argument,
                                .length = (uint32_t)bytes,
                                .mode = mode,
                                .guards = guards_at(proofs, node, &are_all)};
    touch.is_certain = is_whole && are_all && node->owner->is_entry && !node->owner->calls.count;
    text_add_bytes(&proofs->touches, &touch, sizeof touch);
    return true;
}

struct problem problem_of(const struct proofs *proofs, size_t *guard_count)
{
    if (proofs->terms.pool.records.failed || proofs->claims.records.failed ||
        proofs->touches.failed || proofs->guards.records.failed)
        give_up("the rewriter ran out of memory");
    *guard_count = proofs->guards.records.length / sizeof(struct guard);
    return (struct problem){(const void *)proofs->terms.pool.records.bytes,
                            (const void *)proofs->claims.records.bytes,
                            (const void *)proofs->touches.bytes,
                            (const void *)proofs->guards.records.bytes,
                            proofs->terms.pool.records.length / sizeof(struct term),
                            proofs->claims.records.length / sizeof(struct claim),
                            proofs->touches.length / sizeof(struct touch_claim)};
}
