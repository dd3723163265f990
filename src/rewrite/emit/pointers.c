#include "rewrite/emit/pointers.h"

#include "rewrite/analysis/provenance.h"
#include "rewrite/emit/calls.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/place.h"
#include "rewrite/emit/shadow.h"

#include <string.h>

static struct variable *shadowed(struct node *node)
{
    node = unparenthesised(node);
    return node->kind == NODE_VARIABLE && has_shadow(node->variable) ? node->variable : NULL;
}

bool sets_shadow(struct node *node)
{
    return node->kind == NODE_ASSIGN && !*node->operation && shadowed(node->children[0]);
}

void make_known(struct frame *frame, struct text *steps, unsigned object, enum space space,
                struct pointer start)
{
    struct twin *twin = frame->twin;
    const unsigned lost = twin->program->lost_spaces;
    if (lost & 1U << space)
        add_step(steps, "$know($here, %u, %d, %s, 0)", known_slot(twin, object, space), space,
                 start.origin);
    if (lost & 1U << SPACE_GENERIC && space != SPACE_CONSTANT && space != SPACE_GENERIC)
        add_step(steps, "$know($here, %u, %d, %s, @ADDRESS(%s) - @ADDRESS(%s))",
                 known_slot(twin, object, SPACE_GENERIC), SPACE_GENERIC, start.origin,
                 as_bytes(SPACE_GENERIC, start.text), start.text);
}

const char *new_origin(struct frame *frame, struct text *steps, const struct node *node,
                       enum space space, const char *start)
{
    const unsigned object = object_number(frame->twin, frame->unit, node);
    const char *origin = temporary_origin(frame);
    const char *size = node->kind == NODE_VARIABLE && node->type->kind != TYPE_ARRAY
                           ? code("sizeof(%s)", node->variable->name)
                           : code("%lld", node->type->size);
    if (!node->type->size) {
        add_gap(frame->twin, frame->unit, node, "an array of unknown length");
        size = code("@LARGEST_SIZE");
    }
    add_step(steps, "$set(%s, @ADDRESS(%s), %s, %lld, %u)", origin, start, size, node->type->align,
             object);
    if (node->kind == NODE_VARIABLE)
        shade_variable(frame, steps, origin, node->variable);
    make_known(frame, steps, object, space, (struct pointer){start, origin, false});
    return origin;
}

/* Narrows to the innermost array in a struct that the address was reached through. Rows do not
 * narrow: walking a matrix from `&m[0][0]` is everyday C. */
static struct pointer address_of(struct frame *frame, struct text *steps, struct node *node)
{
    struct node *lvalue = node->children[0];
    struct place place = find_place(frame, steps, lvalue, NULL);
    if (node->kind == NODE_DECAY)
        enter_array(&place, lvalue);
    const char *origin = place.pointer.origin;
    const bool hides = !origin && place.space == SPACE_LOCAL;
    const char *text = code("(%s%s)", node->kind == NODE_DECAY ? "" : "&", place.text);
    if (!origin)
        origin = new_origin(frame, steps, place.root, place.space,
                            code(hides ? "@HIDDEN(&%s)" : "&%s", place.whole));
    if (place.part) {
        const char *narrowed = temporary_origin(frame);
        add_step(steps, "$narrow(%s, %s, @ADDRESS(%s), sizeof(%s), %u)", narrowed, origin,
                 hides ? code("@HIDDEN(%s)", place.part_text) : place.part_text, place.part_text,
                 part_number(frame->twin, frame->unit, place.part));
        origin = narrowed;
    }
    return (struct pointer){hides ? cast(node->type, code("@HIDDEN(%s)", text)) : text, origin,
                            false};
}

static struct pointer moved(struct frame *frame, struct text *steps, struct pointer from,
                            const char *text)
{
    const char *origin = temporary_origin(frame);
    add_step(steps, "$move(%s, %s, @ADDRESS(%s), @ADDRESS(%s))", origin, from.origin, from.text,
             text);
    return (struct pointer){text, origin, false};
}

static struct pointer converted(struct frame *frame, struct text *steps, const struct node *node)
{
    const struct type *before = node->children[0]->type;
    struct pointer pointer = pointer_of(frame, steps, node->children[0]);
    if (before->element->space != node->type->element->space)
        return moved(frame, steps, pointer, cast(node->type, pointer.text));
    if (!node->is_implicit)
        pointer.text = cast(node->type, pointer.text);
    return pointer;
}

static struct pointer computed(struct frame *frame, struct text *steps, const struct node *node)
{
    struct node *left = node->children[0], *right = node->children[1];
    struct pointer pointer;
    const char *distance;
    if (*node->operation == ',') {
        add_step(steps, "%s", value_of(frame, left));
        return pointer_of(frame, steps, right);
    }
    if (left->type->kind == TYPE_POINTER) {
        pointer = pointer_of(frame, steps, left);
        distance = settle(frame, steps, right);
    } else {
        distance = settle(frame, steps, left);
        pointer = pointer_of(frame, steps, right);
    }
    pointer.text = code("(%s %s %s)", pointer.text, node->operation, distance);
    return pointer;
}

static struct pointer chosen(struct frame *frame, struct text *steps, const struct node *node)
{
    const struct pointer result = {temporary(frame, node->type), temporary_origin(frame), false};
    const char *condition = value_of(frame, node->children[0]), *arms[2];
    for (int i = 0; i < 2; i++) {
        struct text arm = {0};
        const struct pointer pointer = pointer_of(frame, &arm, node->children[i + 1]);
        add_step(&arm, "$copy(%s, %s)", result.origin, pointer.origin);
        arms[i] = sequence(&arm, cast(node->type, pointer.text));
    }
    add_step(steps, "%s = %s ? %s : %s", result.text, condition, arms[0], arms[1]);
    return result;
}

static struct pointer assigned(struct frame *frame, struct text *steps, const struct node *node)
{
    const struct variable *variable = shadowed(node->children[0]);
    const struct pointer value = pointer_of(frame, steps, node->children[1]);
    const char *shadow = shadow_of(frame, variable);
    add_step(steps, "%s = %s", variable->name, value.text);
    if (strcmp(shadow, value.origin) != 0)
        add_step(steps, "$copy(%s, %s)", shadow, value.origin);
    return (struct pointer){variable->name, shadow, false};
}

static struct pointer returned(struct frame *frame, struct text *steps, struct node *node)
{
    if (passes_pointer_on(node)) {
        const struct pointer from = pointer_of(frame, steps, node->children[0]);
        const char *call = code("%s(%s)", node->name, from.text);
        const struct pointer to = moved(frame, steps, from, keep(frame, steps, node->type, call));
        add_step(steps, "%s ? (void)0 : $set(%s, 0, 0, 1, @NULL)", to.text, to.origin);
        return to;
    }
    const char *origin = temporary_origin(frame);
    return (struct pointer){keep(frame, steps, node->type, checked_call(frame, node, origin)),
                            origin, false};
}

static struct pointer follow(struct frame *frame, struct text *steps, struct node *node)
{
    if (is_null_pointer(node))
        return (struct pointer){cast(node->type, "0"), lasting_origin(frame, "null", "NULL"),
                                false};
    if (shadowed(node))
        return (struct pointer){shadowed(node)->name, shadow_of(frame, shadowed(node)), false};
    switch (node->kind) {
    case NODE_PARENTHESES:
        return pointer_of(frame, steps, node->children[0]);
    case NODE_ADDRESS:
    case NODE_DECAY:
        return address_of(frame, steps, node);
    case NODE_CAST:
        if (node->children[0]->type->kind == TYPE_POINTER)
            return converted(frame, steps, node);
        break;
    case NODE_BINARY:
        return computed(frame, steps, node);
    case NODE_CHOICE:
        return chosen(frame, steps, node);
    case NODE_ASSIGN:
    case NODE_STEP:
        if (sets_shadow(node))
            return assigned(frame, steps, node);
        if (shadowed(node->children[0]))
            return (struct pointer){settle(frame, steps, node),
                                    shadow_of(frame, shadowed(node->children[0])), false};
        break;
    case NODE_CALL:
        if (node->function || passes_pointer_on(node))
            return returned(frame, steps, node);
        break;
    default:
        break;
    }
    return (struct pointer){settle(frame, steps, node), lasting_origin(frame, "lost", "LOST"),
                            true};
}

struct pointer pointer_of(struct frame *frame, struct text *steps, struct node *node)
{
    struct pointer pointer = follow(frame, steps, node);
    pointer.may_be_lost = provenance_of(node).may_be_lost;
    return pointer;
}
