#include "rewrite/lower/place.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/lower/lower.h"

static bool has_certain_index(const struct node *node, const struct node *array)
{
    long long index = 0;
    return (node->count == 1 || constant_value(node->children[1], &index)) && index >= 0 &&
           index < array->type->length;
}

static bool is_pure_pointer(struct node *pointer)
{
    pointer = stripped(pointer);
    return pointer->kind == NODE_DECAY ? is_certain(pointer->children[0]) : !pointer->has_effect;
}

/* `node` is `*pointer`, `pointer[index]` or `pointer->name`. */
static bool is_root_inside(struct node *node)
{
    struct node *base = node->children[0];
    const struct type *type = base->type->element;
    return is_proved(node->kind == NODE_ELEMENT ? address_facts_of(node) : pointer_facts_of(base),
                     0, type->size, type->align);
}

bool is_certain(struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    if (lvalue->kind == NODE_VARIABLE)
        return true;
    if (!is_lvalue(lvalue))
        return false;
    struct node *base = lvalue->children[0], *array = indexed_array(lvalue);
    if (array)
        return has_certain_index(lvalue, array) && is_certain(array);
    if (base->type->kind != TYPE_POINTER)
        return is_certain(base);
    return is_pure_pointer(base) && is_root_inside(lvalue);
}

static struct place rooted(struct node *root, const struct type *type, struct ir *lvalue)
{
    return (struct place){.lvalue = lvalue,
                          .whole = lvalue,
                          .root = root,
                          .space = type->space,
                          .element = type,
                          .align = type->align,
                          .object = lvalue,
                          .object_type = type,
                          .offset = ir_int(0)};
}

static struct place pointed_at(struct body *body, struct ir *steps, struct node *node)
{
    struct node *base = node->children[0];
    const bool is_indexed = node->kind == NODE_ELEMENT && node->count == 2;
    const struct pointer pointer = lower_pointer(body, steps, base);
    struct ir *index = is_indexed ? lower_value(body, steps, node->children[1]) : NULL;
    struct place place =
        rooted(node, base->type->element,
               index ? ir_index(pointer.value, index) : ir_prefix("*", pointer.value));
    place.pointer = pointer;
    place.index = index;
    place.reach = (struct reach){node, VISIT_ROOT};
    place.is_root_proved = is_root_inside(node);
    return place;
}

/* A literal stays where it is. Any other value is put in a temporary. */
static struct place unnamed(struct body *body, struct ir *steps, struct node *node)
{
    if (node->kind != NODE_UNNAMED || node->type->kind == TYPE_VECTOR) {
        struct place place = rooted(node, node->type, keep(steps, node->type, lower(body, node)));
        place.space = SPACE_PRIVATE;
        return place;
    }
    const struct type *pointer = pointer_to(node->type);
    struct ir *start = ir_prefix("&", lower(body, node));
    /* Clang gives a compound literal no address space, and so no cast to a private pointer. */
    if (node->form == FORM_COMPOUND_LITERAL)
        start = ir_cast(pointer, ir_cast(named_type("size_t"), start));
    return rooted(node, node->type, ir_prefix("*", keep(steps, pointer, start)));
}

static void extend(struct place *place, const struct node *node, struct ir *lvalue)
{
    place->lvalue = lvalue;
    if (node->kind != NODE_LANE && node->kind != NODE_LANES) {
        place->object = lvalue;
        place->object_type = node->type;
    }
}

static struct ir *on_copy(const struct ir *path, const struct ir *object, struct ir *copy)
{
    if (path == object)
        return copy;
    struct ir *step = ir_new(path->kind, path->text, path->count, path->operands);
    step->operands[0] = on_copy(path->operands[0], object, copy);
    return step;
}

struct ir *lanes_in(const struct place *place, struct ir *copy)
{
    return on_copy(place->lvalue, place->object, copy);
}

static void narrow_to_lanes(struct place *place, const struct type *vector, const char *name)
{
    struct lanes lanes = lanes_named(name, vector->length);
    unsigned mask = 0;
    for (int i = 0; i < lanes.count; i++) {
        if (place->chosen.count)
            lanes.from[i] =
                place->chosen.from[lanes.from[i] < place->chosen.count ? lanes.from[i] : 0];
        mask |= 1U << lanes.from[i];
    }
    const long long size = place->object_type->element->size;
    place->chosen = lanes;
    place->front = __builtin_ctz(mask) * size;
    place->back = place->object_type->size - (32 - __builtin_clz(mask)) * size;
}

void enter_array(struct place *place, struct node *array)
{
    array = unparenthesised(array);
    if (array->kind == NODE_MEMBER && array->is_bounded) {
        place->part = array;
        place->part_lvalue = place->lvalue;
    }
}

static struct place element_of(struct body *body, struct ir *steps, struct node *node)
{
    struct node *array = indexed_array(node);
    struct place place = find_place(body, steps, array);
    struct ir *index = node->count == 1 ? ir_int(0) : lower_value(body, steps, node->children[1]);
    enter_array(&place, array);
    if (!has_certain_index(node, array))
        list_add(&place.subscripts, NEW_WITH(struct subscript, node, array, index));
    if (node->kind == NODE_ELEMENT) {
        place.align = align_at(place.align, node->type->size);
        place.offset = ir_binary(place.offset, "+",
                                 ir_binary(ir_cast(&uint_type, index), "*", node->type->size));
    } else {
        place.lane = index;
    }
    extend(&place, node, ir_index(place.lvalue, index));
    return place;
}

struct place find_place(struct body *body, struct ir *steps, struct node *lvalue)
{
    lvalue = unparenthesised(lvalue);
    switch (lvalue->kind) {
    case NODE_VARIABLE:
        return rooted(lvalue, lvalue->type, ir_name(lvalue->variable->name));
    case NODE_ELEMENT:
    case NODE_LANE:
        return indexed_array(lvalue) ? element_of(body, steps, lvalue)
                                     : pointed_at(body, steps, lvalue);
    case NODE_MEMBER:
    case NODE_LANES:
        break;
    default:
        return unnamed(body, steps, lvalue);
    }
    struct node *base = lvalue->children[0];
    const bool is_arrow = base->type->kind == TYPE_POINTER;
    struct place place = is_arrow ? pointed_at(body, steps, lvalue) : find_place(body, steps, base);
    if (lvalue->kind == NODE_MEMBER) {
        place.align = align_at(place.align, lvalue->offset);
        place.offset = ir_binary(place.offset, "+", lvalue->offset);
    } else {
        narrow_to_lanes(&place, is_arrow ? base->type->element : base->type, lvalue->name);
    }
    extend(&place, lvalue, ir_member(place.lvalue, lvalue->name));
    return place;
}
