#include "rewrite/emit/place.h"

#include "rewrite/analysis/provenance.h"
#include "rewrite/emit/expression.h"

static bool has_certain_index(const struct node *node, const struct node *array)
{
    long long index = 0;
    return (node->count == 1 || constant_value(node->children[1], &index)) && index >= 0 &&
           index < array->type->length;
}

static bool is_pure_pointer(struct node *pointer)
{
    pointer = stripped(pointer);
    return pointer->kind == NODE_DECAY ? is_certain(pointer->children[0]) : !pointer->is_busy;
}

static bool is_inside(struct provenance provenance, const struct type *type)
{
    return is_proved(provenance, 0, type->size, type->align);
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
    return is_pure_pointer(base) &&
           (lvalue->kind == NODE_ELEMENT ? is_inside(provenance_of_address(lvalue), lvalue->type)
                                         : is_inside(provenance_of(base), base->type->element));
}

static struct place rooted(struct node *root, const struct type *type, const char *text)
{
    return (struct place){.text = text,
                          .whole = text,
                          .root = root,
                          .space = type->space,
                          .element = type,
                          .align = type->align,
                          .object = text,
                          .object_type = type,
                          .lanes = "",
                          .offset = "0",
                          .guards = "",
                          .quick_guards = ""};
}

/* `node` is `*pointer`, `pointer[index]` or `pointer->name`. */
static struct place pointed_at(struct frame *frame, struct text *steps, struct node *node)
{
    struct node *base = node->children[0];
    const bool is_indexed = node->kind == NODE_ELEMENT && node->count == 2;
    const struct pointer pointer = pointer_of(frame, steps, base);
    const char *text = is_indexed
                           ? code("%s[%s]", pointer.text, settle(frame, steps, node->children[1]))
                           : code("(*%s)", pointer.text);
    struct place place = rooted(node, base->type->element, text);
    struct terms *terms = &frame->twin->proofs.terms;
    place.pointer = pointer;
    place.reach =
        node->kind == NODE_ELEMENT ? reach_of_address(terms, node) : reach_of(terms, base);
    place.is_root_proved =
        is_inside(node->kind == NODE_ELEMENT ? provenance_of_address(node) : provenance_of(base),
                  place.element);
    return place;
}

/* A literal stays where it is. Any other value is put in a temporary. */
static struct place unnamed(struct frame *frame, struct text *steps, struct node *node)
{
    if (node->kind != NODE_UNNAMED || node->type->kind == TYPE_VECTOR) {
        struct place place =
            rooted(node, node->type, keep(frame, steps, node->type, value_of(frame, node)));
        place.space = SPACE_PRIVATE;
        return place;
    }
    const struct type *pointer = pointer_to(node->type);
    const char *start = code("&%s", value_of(frame, node));
    /* Clang gives a compound literal no address space, and so no cast to a private pointer. */
    if (node->cursor.kind == CXCursor_CompoundLiteralExpr)
        start = cast(pointer, code("(size_t)%s", start));
    start = keep(frame, steps, pointer, start);
    return rooted(node, node->type, code("(*%s)", start));
}

static void extend(struct place *place, struct node *node, const char *suffix)
{
    place->text = code("%s%s", place->text, suffix);
    if (node->kind == NODE_LANE || node->kind == NODE_LANES) {
        place->lanes = code("%s%s", place->lanes, suffix);
    } else {
        place->object = place->text;
        place->object_type = node->type;
    }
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
        place->part_text = place->text;
    }
}

static struct place element_of(struct frame *frame, struct text *steps, struct node *node,
                               const struct use *use)
{
    struct node *array = indexed_array(node);
    struct place place = find_place(frame, steps, array, use);
    const char *index = node->count == 1 ? "0" : settle(frame, steps, node->children[1]);
    enter_array(&place, array);
    if (use && !has_certain_index(node, array)) {
        const unsigned site = add_site(
            frame->twin, frame->unit, use->node,
            json_pack("{si sI ss so}", "mode", use->mode, "bytes", use->node->type->size, "element",
                      node->type->shown, "array", shown_text(frame->unit, array)));
        const long long length = array->type->length;
        const char *proved =
            claim_index(&frame->twin->proofs, frame->function, node->children[1], length);
        place.guards = code("%s(%s || $in_array($here, %u, %s, %lld)) && ", place.guards, proved,
                            site, index, length);
        place.quick_guards =
            code("%s(%s || (ulong)(long)%s < %lld) && ", place.quick_guards, proved, index, length);
    }
    if (node->kind == NODE_ELEMENT) {
        place.align = align_at(place.align, node->type->size);
        place.offset = code("%s + (uint)%s * %lld", place.offset, index, node->type->size);
    } else {
        place.lane = index;
    }
    extend(&place, node, code("[%s]", index));
    return place;
}

struct place find_place(struct frame *frame, struct text *steps, struct node *lvalue,
                        const struct use *use)
{
    lvalue = unparenthesised(lvalue);
    switch (lvalue->kind) {
    case NODE_VARIABLE:
        return rooted(lvalue, lvalue->type, lvalue->variable->name);
    case NODE_ELEMENT:
    case NODE_LANE:
        return indexed_array(lvalue) ? element_of(frame, steps, lvalue, use)
                                     : pointed_at(frame, steps, lvalue);
    case NODE_MEMBER:
    case NODE_LANES:
        break;
    default:
        return unnamed(frame, steps, lvalue);
    }
    struct node *base = lvalue->children[0];
    const bool is_arrow = base->type->kind == TYPE_POINTER;
    struct place place =
        is_arrow ? pointed_at(frame, steps, lvalue) : find_place(frame, steps, base, use);
    if (lvalue->kind == NODE_MEMBER) {
        place.align = align_at(place.align, lvalue->offset);
        place.offset = code("%s + %lld", place.offset, lvalue->offset);
    } else {
        narrow_to_lanes(&place, is_arrow ? base->type->element : base->type, lvalue->name);
    }
    extend(&place, lvalue, code(".%s", lvalue->name));
    return place;
}
