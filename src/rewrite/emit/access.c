#include "rewrite/emit/access.h"

#include "device/records.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/emit/check.h"
#include "rewrite/emit/division.h"
#include "rewrite/emit/expression.h"
#include "rewrite/emit/marks.h"
#include "rewrite/emit/numbers.h"
#include "rewrite/emit/place.h"
#include "rewrite/emit/shadow.h"

/* A place with the condition under which it can be used as written. */
struct guarded {
    struct place place;
    struct access access;
    const char *condition; /* NULL where it always can */
    const char *quick;     /* see CLSAN_EITHER */
    bool checks_pointer;
};

static struct guarded guard(struct frame *frame, struct text *steps, struct node *lvalue,
                            unsigned mode)
{
    const struct place place = find_place(frame, steps, lvalue, &(struct use){lvalue, mode});
    const struct type *type = place.object_type;
    struct guarded guarded = {
        .place = place,
        .access = {.node = lvalue,
                   .pointer = {code("&%s", place.object), place.pointer.origin,
                               place.pointer.may_be_lost},
                   .space = place.space,
                   .mode = mode,
                   .bytes = type->size,
                   .size = code("sizeof(%s)", spell(type, "")),
                   .align = place.align < type->align ? place.align : type->align,
                   .front = place.front,
                   .back = place.back,
                   .element = place.element,
                   .targets = watched_in(frame->twin->program, lvalue),
                   .reach = place.reach,
                   .extent = place.element->size},
        .checks_pointer = place.pointer.origin && !place.is_root_proved && type->size};
    if (guarded.checks_pointer) {
        find_origin(frame, steps, &guarded.access);
        guarded.access.proved =
            claim_inside(&frame->twin->proofs, frame->function, lvalue, place.reach,
                         place.element->size, place.element->align, mode);
        guarded.condition = code("%s%s", place.guards, allows(frame, &guarded.access));
        guarded.quick = code("%s%s", place.quick_guards, fits(&guarded.access));
    } else if (*place.guards) {
        guarded.condition = code("%s1", place.guards);
        guarded.quick = code("%s1", place.quick_guards);
    }
    return guarded;
}

/* Adds a step that fills a stand-in for the object with what may be read of it, and gives that. A
 * variable's address is not taken for this, which would keep it out of registers. */
static const char *stand_in(struct frame *frame, struct text *steps, const struct guarded *guarded)
{
    const struct type *type = guarded->place.object_type;
    if (!guarded->checks_pointer && type->kind != TYPE_RECORD)
        return keep(frame, steps, type, cast(type, "0"));
    const char *copy = scratch(frame, type);
    struct access access = guarded->access;
    if (!guarded->checks_pointer)
        access.pointer.text = "0";
    add_step(steps, "%s", gather(frame, &access, code("&%s", copy)));
    return copy;
}

/* The conditional operator would promote a `char`, and so choose another overload. */
static const char *choice(struct text *steps, const struct type *type,
                          const struct guarded *guarded, const char *right, const char *faulty)
{
    const char *value = sequence(
        steps, either(&guarded->access, guarded->quick, guarded->condition, right, faulty));
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT
               ? code("((%s)%s)", spell(type, ""), value)
               : value;
}

/* One lane by an index is a scalar of its own. One of a swizzle could be any of those. */
static struct touch touch_of(const struct guarded *guarded, unsigned how)
{
    const struct place *place = &guarded->place;
    struct touch touch = {.access = &guarded->access,
                          .variable = place->root->variable,
                          .offset = place->offset,
                          .targets = guarded->access.targets,
                          .how = how,
                          .type = place->object_type,
                          .count = 1};
    for (int i = 0; i < place->chosen.count; i++)
        touch.select |= 1UL << place->chosen.from[i];
    if (place->lane && !place->chosen.count) {
        touch.type = touch.type->element;
        touch.skip = code("(uint)%s * %lld", place->lane, touch.type->size);
    }
    return touch;
}

/* Adds the steps that leave the mark of the place's value in `mark`. */
static void load_mark(struct frame *frame, struct text *steps, const struct guarded *guarded,
                      unsigned how, const char *mark)
{
    const struct place *place = &guarded->place;
    const struct touch touch = touch_of(guarded, how);
    add_step(steps, "%s = %s", mark, touching(frame, &touch));
    if (place->chosen.count)
        add_step(steps, "%s = %s", mark,
                 place->lane ? "0" : lanes_mark(mark, place->chosen, false));
}

const char *checked_load(struct frame *frame, struct node *lvalue, const char *mark)
{
    const bool is_watched = lvalue->type->size && watched_in(frame->twin->program, lvalue);
    if (!is_watched && is_certain(lvalue))
        return written(frame->unit, lvalue);
    struct text steps = {0}, hot = {0}, cold = {0};
    const struct guarded guarded = guard(frame, &steps, lvalue, CLSAN_READ);
    if (is_watched)
        load_mark(frame, &hot, &guarded, CLSAN_PLAIN | CLSAN_LOADS,
                  mark ? mark : temporary_mark(frame));
    const char *right = sequence(&hot, guarded.place.text);
    if (!guarded.condition)
        return sequence(&steps, right);
    const char *copy = stand_in(frame, &cold, &guarded);
    if (mark)
        add_step(&cold, "%s = 0", mark);
    return choice(&steps, lvalue->type, &guarded, right,
                  sequence(&cold, code("%s%s", copy, guarded.place.lanes)));
}

/* An update's right side, which is pure, and its division's site if it has one. */
struct update {
    struct node *node;
    const char *operand, *division;
    const char *mark; /* of the right side of a plain assignment, or NULL */
};

static const char *applied(const struct update *update, const char *lvalue)
{
    const struct node *node = update->node;
    if (node->kind == NODE_STEP)
        return node->is_postfix ? code("%s%s", lvalue, node->operation)
                                : code("%s%s", node->operation, lvalue);
    if (update->division)
        return code("(%s = %s)", lvalue, divided(update->division, node, lvalue, update->operand));
    return code("(%s %s= %s)", lvalue, node->operation, update->operand);
}

/* The update as written, with what the shadows need before and after it. */
static const char *watched_update(struct frame *frame, const struct update *update,
                                  const struct guarded *guarded)
{
    const struct node *node = update->node, *target = node->children[0];
    const struct place *place = &guarded->place;
    const char *value =
        makes_number(frame, node)
            ? checked_accumulation(frame, update->node, place->text, update->operand)
            : applied(update, place->text);
    struct text steps = {0};
    if (!guarded->access.targets)
        return value;
    if (guarded->access.mode & CLSAN_READ) {
        const char *mark = temporary_mark(frame);
        load_mark(frame, &steps, guarded, CLSAN_KIND | CLSAN_LOADS, mark);
        if (target->taint)
            add_step(&steps, "%s", using(frame, target, target->taint, mark));
        return sequence(&steps, value);
    }
    struct touch touch = touch_of(guarded, CLSAN_KIND);
    value = keep(frame, &steps, target->type, value);
    touch.digest = digest_of(target->type, value);
    touch.taint = node->taint;
    if (update->mark && !(place->lane && place->chosen.count))
        touch.mark =
            place->chosen.count ? lanes_mark(update->mark, place->chosen, true) : update->mark;
    add_step(&steps, "%s", touching(frame, &touch));
    return sequence(&steps, value);
}

/* Clang evaluates the right side first. */
static struct update begin_update(struct frame *frame, struct text *steps, struct node *node,
                                  const char *mark)
{
    struct update update = {.node = node};
    if (node->kind != NODE_ASSIGN)
        return update;
    if (node->taint) {
        const struct carried value = carry(frame, steps, node->children[1]);
        update.operand = value.text;
        update.mark = value.mark;
        if (mark)
            add_step(steps, "%s = %s", mark, value.mark);
    } else {
        update.operand = settle_term(frame, steps, node->children[1]);
    }
    update.division = may_divide_by_zero(node) ? division_call(frame, node) : NULL;
    return update;
}

const char *checked_update(struct frame *frame, struct node *node, const char *mark)
{
    struct node *target = node->children[0];
    const bool is_assignment = node->kind == NODE_ASSIGN;
    if (!(is_assignment && may_divide_by_zero(node)) && !node->taint &&
        !makes_number(frame, node) && !watched_in(frame->twin->program, target) &&
        is_certain(target))
        return NULL;

    struct text steps = {0}, cold = {0};
    const struct update update = begin_update(frame, &steps, node, mark);
    const unsigned mode =
        is_assignment && !*node->operation ? CLSAN_WRITE : CLSAN_READ | CLSAN_WRITE;
    const struct guarded guarded = guard(frame, &steps, target, mode);
    const char *right = watched_update(frame, &update, &guarded);
    if (!guarded.condition)
        return sequence(&steps, right);

    const char *copy = stand_in(frame, &cold, &guarded);
    const char *result = applied(&update, code("%s%s", copy, guarded.place.lanes));
    if (guarded.checks_pointer) {
        result = keep(frame, &cold, target->type, result);
        add_step(&cold, "%s", scatter(frame, &guarded.access, code("&%s", copy)));
    }
    return choice(&steps, target->type, &guarded, right, sequence(&cold, result));
}
