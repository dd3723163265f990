/* Finds what an lvalue stands for, as lower/place.c does for the twin. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/symbolic/executor.h"

struct storage *storage_of(struct executor *executor, struct variable *variable)
{
    struct storage **storage = &executor->storages[variable->number];
    if (!*storage)
        *storage = NEW_WITH(struct storage, CLAIM_OWN_SIZE, variable, variable->type->size,
                            variable->type->align, .slot = NO_SLOT);
    return *storage;
}

struct location location_at(struct address address, struct node *pointer)
{
    const struct type *element = pointer->type->element;
    return (struct location){address, element->space, element,
                             .may_stray = pointer_facts_of(pointer).may_be_lost};
}

static unsigned evaluate_index(struct executor *executor, struct node *node)
{
    if (node->count < 2)
        return constant_term(executor->terms, 0);
    return term_in(executor->terms, evaluate_node(executor, node->children[1]), 0,
                   node->children[1]->type);
}

static struct location pointed_at(struct executor *executor, struct node *node)
{
    struct node *base = node->children[0];
    struct address address = address_in(evaluate_node(executor, base));
    if (node->kind == NODE_ELEMENT && node->count == 2)
        address =
            moved_by(executor->terms, address, evaluate_index(executor, node), node->type->size);
    const struct location location = location_at(address, base);
    note_visit(executor,
               (struct visit){node, VISIT_ROOT, address, .may_stray = location.may_stray});
    return location;
}

static void enter_member(struct location *location, struct node *array)
{
    struct address *address = &location->address;
    array = unparenthesised(array);
    if (array->kind == NODE_MEMBER && array->is_bounded)
        address->within =
            NEW_WITH(struct member_array, address->within, address->offset, array->type->size);
}

static void require(struct terms *terms, struct location *location, unsigned truth)
{
    location->is_valid = location->is_valid ? both(terms, location->is_valid, truth) : truth;
}

static struct location element_of(struct executor *executor, struct node *node)
{
    struct terms *terms = executor->terms;
    struct node *array = indexed_array(node);
    struct location location = locate_lvalue(executor, array);
    const unsigned index = evaluate_index(executor, node);
    enter_member(&location, array);
    if (node->count == 2)
        note_number(executor, node->children[1], VISIT_INDEX, index);
    if (!index || location.lanes.count) {
        location.address.offset = any_term(terms, offset_type);
    } else {
        require(terms, &location,
                both(terms, at_most(terms, constant_term(terms, 0), index),
                     less(terms, index, constant_term(terms, array->type->length))));
        location.address = moved_by(terms, location.address, index, node->type->size);
    }
    location.lanes.count = 0;
    location.type = node->type;
    return location;
}

static struct location part_at(struct executor *executor, struct node *node)
{
    struct node *base = node->children[0];
    struct location location = base->type->kind == TYPE_POINTER ? pointed_at(executor, node)
                                                                : locate_lvalue(executor, base);
    if (node->kind == NODE_MEMBER) {
        location.address =
            moved_by(executor->terms, location.address,
                     constant_term(executor->terms, node->offset), node->offset >= 0);
        location.type = node->type;
        return location;
    }
    const struct lanes outer = location.lanes;
    location.lanes = lanes_named(node->name, outer.count ? outer.count : location.type->length);
    for (int i = 0; i < location.lanes.count && outer.count; i++) {
        if (location.lanes.from[i] >= outer.count)
            location.address.offset = any_term(executor->terms, offset_type);
        else
            location.lanes.from[i] = outer.from[location.lanes.from[i]];
    }
    return location;
}

/* `_Generic(...)` and `__extension__ x` can stand for a variable, and the tree does not say which.
 */
static bool is_changed_unseen(const struct node *root)
{
    const struct node *node = root, *user = node->parent;
    while (user && user->children[0] == node &&
           (user->kind == NODE_PARENTHESES || user->kind == NODE_MEMBER ||
            user->kind == NODE_LANES || user->kind == NODE_LANE)) {
        node = user;
        user = node->parent;
    }
    return root->kind == NODE_OTHER && user && user->children[0] == node &&
           (user->kind == NODE_ASSIGN || user->kind == NODE_STEP || user->kind == NODE_ADDRESS);
}

struct location locate_lvalue(struct executor *executor, struct node *lvalue)
{
    struct node *node = unparenthesised(lvalue);
    note_reached(executor, node, false);
    if (node->kind == NODE_VARIABLE && node->owner->body) {
        const struct address address = {storage_of(executor, node->variable),
                                        .offset = constant_term(executor->terms, 0)};
        return (struct location){address, innermost(node->type)->space, .type = node->type};
    }
    if (node->kind == NODE_LANE || (node->kind == NODE_ELEMENT && indexed_array(node)))
        return element_of(executor, node);
    if (node->kind == NODE_ELEMENT && node->children[0]->type->kind == TYPE_POINTER)
        return pointed_at(executor, node);
    if (node->kind == NODE_MEMBER || node->kind == NODE_LANES)
        return part_at(executor, node);
    for (int i = 0; node->kind == NODE_ELEMENT && i < node->count; i++)
        evaluate_node(executor, node->children[i]);
    if (is_changed_unseen(node))
        executor->effort = MOST_EFFORT;
    if (node->kind != NODE_VARIABLE && node->kind != NODE_ELEMENT)
        evaluate_node(executor, node);
    return (struct location){.space = SPACE_PRIVATE, .type = node->type};
}

/* Only an access checks its indices, and an address may lie anywhere. */
struct address address_of_lvalue(struct executor *executor, struct node *node)
{
    struct location location = locate_lvalue(executor, node->children[0]);
    if (node->kind == NODE_DECAY)
        enter_member(&location, node->children[0]);
    return location.lanes.count ? (struct address){0} : location.address;
}
