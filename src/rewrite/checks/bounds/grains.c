#include "rewrite/checks/bounds/grains.h"

#include "rewrite/analysis/pointers.h"

/* Each has all the bits of the sizes, alignments and offsets that were met. Constants and literals
 * have no region, and so count by their space. */
struct grains {
    uint64_t of_region[CLSAN_REGIONS], of_space[SPACES];
};

static uint64_t bits_of(const struct type *type)
{
    return type->size > 0 && type->align > 0 ? (uint64_t)(type->size | type->align) : 1;
}

/* Only the way to an address counts, since an access's own alignment is known. */
static uint64_t bits_of_path(struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind != NODE_MEMBER)
        return bits_of(lvalue->type);
    struct node *base = lvalue->children[0];
    return (uint64_t)lvalue->offset | bits_of(lvalue->type) |
           (base->type->kind == TYPE_POINTER ? 0 : bits_of_path(base));
}

static bool is_shared(enum space space)
{
    return space == SPACE_GLOBAL || space == SPACE_LOCAL;
}

void find_grains(struct twin *twin)
{
    struct grains *grains = twin->grains = NEW(struct grains);
    LIST_EACH (struct node, node, twin->program->nodes) {
        if (node->type->kind != TYPE_POINTER || !is_expression(node) || is_null_pointer(node))
            continue;
        const bool is_address = node->kind == NODE_ADDRESS || node->kind == NODE_DECAY;
        const uint64_t bits =
            bits_of(node->type->element) | (is_address ? bits_of_path(node->children[0]) : 0);
        const struct pointer_facts facts = pointer_facts_of(node);
        if (facts.may_be_lost)
            continue;
        grains->of_space[node->type->element->space] |= bits;
        for (uint64_t rest = facts.regions; rest; rest &= rest - 1)
            grains->of_region[__builtin_ctzll(rest)] |= bits;
    }
}

long long grain_for(const struct twin *twin, struct node *pointer)
{
    const enum space space = pointer->type->element->space;
    uint64_t bits = bits_of(pointer->type->element);
    for (uint64_t rest = pointer_facts_of(pointer).regions; rest; rest &= rest - 1)
        bits |= twin->grains->of_region[__builtin_ctzll(rest)];
    if (!is_shared(space))
        bits |= twin->grains->of_space[space] | twin->grains->of_space[SPACE_GENERIC] |
                (space == SPACE_GENERIC ? twin->grains->of_space[SPACE_PRIVATE] : 0);
    return (long long)(bits & -bits);
}
