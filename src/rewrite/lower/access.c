#include "rewrite/lower/access.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/lower/lost_pointers.h"
#include "rewrite/lower/lower.h"

struct site site_of_access(const struct access *access)
{
    return (struct site){.operation = access->node->kind == NODE_CALL ? access->node->name : NULL,
                         .type = access->element->shown,
                         .mode = access->mode,
                         .bytes = access->bytes - access->place.front - access->place.back,
                         .front = access->place.front,
                         .align = access->align,
                         .stride = access->element->size};
}

struct ir *marked_access(struct body *body, struct ir *steps, struct access *access,
                         struct ir *made)
{
    for (struct access *side = access; side; side = side->second) {
        side->size = side->size ? side->size : ir_int(side->bytes);
        if (side->may_be_lost)
            find_object(body, steps, side);
    }
    return ir_then(steps, ir_marker(ROLE_ACCESS, access->node, access, made));
}

static struct access *access_to(struct body *body, struct ir *steps, struct node *lvalue)
{
    struct access *access = NEW_WITH(struct access, ACCESS_LOAD, lvalue, .mode = CLSAN_READ,
                                     .place = find_place(body, steps, lvalue));
    const struct place *place = &access->place;
    const struct type *type = place->object_type;
    access->pointer = place->pointer;
    access->pointer.value = ir_prefix("&", place->object);
    access->may_be_outside = place->pointer.provenance && !place->is_root_proved && type->size;
    access->may_be_lost =
        access->may_be_outside && pointer_facts_of(place->root->children[0]).may_be_lost;
    access->space = place->space;
    access->bytes = type->size;
    access->align = place->align < type->align ? place->align : type->align;
    access->size = ir_sizeof(ir_type(type));
    access->element = place->element;
    access->regions = lvalue->type->size ? shadowed_regions_of(body->twin->program, lvalue) : 0;
    access->reach = place->reach;
    access->extent = place->element->size;
    access->variable = place->root->variable;
    return access;
}

bool needs_no_check(const struct body *body, struct node *lvalue)
{
    return !(lvalue->type->size && shadowed_regions_of(body->twin->program, lvalue)) &&
           is_certain(lvalue);
}

struct ir *lower_load(struct body *body, struct node *lvalue)
{
    if (needs_no_check(body, lvalue))
        return ir_source(lvalue);
    struct ir *steps = ir_steps();
    struct access *access = access_to(body, steps, lvalue);
    return marked_access(body, steps, access, access->place.lvalue);
}

struct ir *update_on(const struct access *access, struct ir *lvalue)
{
    struct ir *update = ir_source(access->update);
    ir_add(update, lvalue);
    if (access->operand)
        ir_add(update, access->operand);
    return update;
}

/* Clang evaluates the right side first. */
struct ir *lower_update(struct body *body, struct node *node)
{
    if (needs_no_check(body, node->children[0]))
        return NULL;
    const bool is_assignment = node->kind == NODE_ASSIGN;
    struct ir *steps = ir_steps();
    struct ir *operand =
        is_assignment ? evaluate_addend(steps, lower(body, node->children[1])) : NULL;
    struct access *access = access_to(body, steps, node->children[0]);
    access->kind = ACCESS_UPDATE;
    access->mode = is_assignment && !*node->operation ? CLSAN_WRITE : CLSAN_READ | CLSAN_WRITE;
    access->update = node;
    access->operand = operand;
    return marked_access(body, steps, access, update_on(access, access->place.lvalue));
}
