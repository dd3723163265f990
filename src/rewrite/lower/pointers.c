#include "rewrite/lower/pointers.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/lower/lower.h"
#include "rewrite/lower/place.h"

static struct variable *followed_variable(struct node *node)
{
    node = unparenthesised(node);
    return node->kind == NODE_VARIABLE && keeps_provenance(node->variable) ? node->variable : NULL;
}

bool sets_provenance(struct node *node)
{
    return node->kind == NODE_ASSIGN && !*node->operation && followed_variable(node->children[0]);
}

static struct ir *hidden_if(bool hides, struct ir *pointer)
{
    return hides ? ir_helper("CLSAN_HIDDEN", pointer) : pointer;
}

/* Narrows to the innermost array in a struct that the address was reached through. Rows do not
 * narrow: walking a matrix from `&m[0][0]` is everyday C. */
static struct pointer address_of(struct body *body, struct ir *steps, struct node *node)
{
    struct node *lvalue = node->children[0];
    struct place place = find_place(body, steps, lvalue);
    if (node->kind == NODE_DECAY)
        enter_array(&place, lvalue);
    struct ir *provenance = place.pointer.provenance;
    struct ir *value = node->kind == NODE_DECAY ? place.lvalue : ir_prefix("&", place.lvalue);
    const bool hides = !provenance && place.space == SPACE_LOCAL;
    if (!provenance)
        provenance = object_provenance(body, steps, place.root, place.space,
                                       hidden_if(hides, ir_prefix("&", place.whole)));
    if (place.part)
        provenance =
            part_provenance(body, steps, provenance, place.part,
                            hidden_if(hides, place.part_lvalue), ir_sizeof(place.part_lvalue));
    return (struct pointer){hides ? ir_cast(node->type, hidden_if(hides, value)) : value,
                            provenance};
}

static struct pointer moved(struct ir *steps, struct pointer from, struct ir *value)
{
    struct ir *provenance = temporary_provenance();
    ir_add(steps, ir_helper("clsan_move", provenance, from.provenance, ir_address(from.value),
                            ir_address(value)));
    return (struct pointer){value, provenance};
}

static struct pointer converted(struct body *body, struct ir *steps, const struct node *node)
{
    const struct type *before = node->children[0]->type;
    struct pointer pointer = lower_pointer(body, steps, node->children[0]);
    if (before->element->space != node->type->element->space)
        return moved(steps, pointer, ir_cast(node->type, pointer.value));
    if (!node->is_implicit)
        pointer.value = ir_cast(node->type, pointer.value);
    return pointer;
}

static struct pointer computed(struct body *body, struct ir *steps, const struct node *node)
{
    struct node *left = node->children[0], *right = node->children[1];
    struct pointer pointer;
    struct ir *distance;
    if (*node->operation == ',') {
        ir_add(steps, lower(body, left));
        return lower_pointer(body, steps, right);
    }
    if (left->type->kind == TYPE_POINTER) {
        pointer = lower_pointer(body, steps, left);
        distance = lower_value(body, steps, right);
    } else {
        distance = lower_value(body, steps, left);
        pointer = lower_pointer(body, steps, right);
    }
    pointer.value = ir_binary(pointer.value, node->operation, distance);
    return pointer;
}

static struct pointer chosen(struct body *body, struct ir *steps, const struct node *node)
{
    struct ir *provenance = temporary_provenance(), *condition = lower(body, node->children[0]),
              *arms[2];
    for (int i = 0; i < 2; i++) {
        struct ir *arm = ir_steps();
        const struct pointer pointer = lower_pointer(body, arm, node->children[i + 1]);
        ir_add(arm, ir_helper("clsan_copy", provenance, pointer.provenance));
        arms[i] = ir_then(arm, ir_cast(node->type, pointer.value));
    }
    return (struct pointer){keep(steps, node->type, ir_choice(condition, arms[0], arms[1])),
                            provenance};
}

static struct pointer in_variable(struct body *body, const struct variable *variable)
{
    return (struct pointer){ir_name(variable->name), provenance_of(body, variable)};
}

static struct pointer assigned(struct body *body, struct ir *steps, struct node *node)
{
    const struct pointer from = lower_pointer(body, steps, node->children[1]);
    const struct pointer to = in_variable(body, followed_variable(node->children[0]));
    ir_add(steps, ir_marker(ROLE_POINTER_SET, node, NULL, ir_assign(to.value, from.value)));
    if (to.provenance != from.provenance)
        ir_add(steps, ir_helper("clsan_copy", to.provenance, from.provenance));
    return to;
}

/* to_global and its like give NULL for a pointer into another space. */
static struct pointer passed_on(struct body *body, struct ir *steps, const struct node *call)
{
    const struct pointer from = lower_pointer(body, steps, call->children[0]);
    const struct pointer to =
        moved(steps, from, keep(steps, call->type, ir_new(IR_CALL, call->name, 1, &from.value)));
    struct ir *emptying = ir_helper("clsan_set", to.provenance, 0, 0, 1, ir_device("CLSAN_NULL"));
    ir_add(steps, ir_choice(to.value, ir_nothing(), emptying));
    return to;
}

static struct pointer returned(struct body *body, struct ir *steps, struct node *call)
{
    struct ir *provenance = temporary_provenance();
    return (struct pointer){keep(steps, call->type, lower_call(body, call, provenance)),
                            provenance};
}

struct pointer lower_pointer(struct body *body, struct ir *steps, struct node *node)
{
    const struct variable *variable = followed_variable(node);
    if (is_null_pointer(node))
        return (struct pointer){ir_cast(node->type, 0),
                                shared_provenance(body, "CLSAN_NULL", NULL)};
    if (variable)
        return in_variable(body, variable);
    switch (node->kind) {
    case NODE_PARENTHESES:
        return lower_pointer(body, steps, node->children[0]);
    case NODE_ADDRESS:
    case NODE_DECAY:
        return address_of(body, steps, node);
    case NODE_CAST:
        if (node->children[0]->type->kind == TYPE_POINTER)
            return converted(body, steps, node);
        break;
    case NODE_BINARY:
        return computed(body, steps, node);
    case NODE_CHOICE:
        return chosen(body, steps, node);
    case NODE_ASSIGN:
    case NODE_STEP:
        if (sets_provenance(node))
            return assigned(body, steps, node);
        if ((variable = followed_variable(node->children[0])))
            return (struct pointer){lower_value(body, steps, node), provenance_of(body, variable)};
        break;
    case NODE_CALL:
        if (passes_pointer_on(node))
            return passed_on(body, steps, node);
        if (node->function)
            return returned(body, steps, node);
        break;
    default:
        break;
    }
    return (struct pointer){lower_value(body, steps, node),
                            shared_provenance(body, "CLSAN_LOST", NULL)};
}
