#include "rewrite/lower/access.h"

#include "rewrite/analysis/taint.h"
#include "rewrite/lower/lower.h"

struct site site_of_access(const struct access *access)
{
    return (struct site){.operation = access->node->kind == NODE_CALL ? access->node->name : NULL,
                         .type = access->element->shown,
                         .mode = access->mode,
                         .bytes = access->bytes - access->front - access->back,
                         .front = access->front,
                         .align = access->align,
                         .stride = access->element->size};
}

static void find_object(struct body *body, struct ir *steps, struct access *access)
{
    const struct program *program = body->twin->program;
    const bool may_be_svm = access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC;
    const bool may_be_unlisted = (program->has_static_pointers || program->shares_variables) &&
                                 (may_be_svm || access->space == SPACE_CONSTANT);
    struct ir *found = add_provenance(body, ir_device("CLSAN_LOST"));
    struct ir *may_be = ir_binary(may_be_svm ? ir_device("CLSAN_MAY_BE_SVM") : ir_int(0), "|",
                                  may_be_unlisted ? ir_device("CLSAN_MAY_BE_UNLISTED") : ir_int(0));
    body->twin->manifest.facts.needs_svm_ranges |= may_be_svm;
    ir_add(steps,
           ir_helper("clsan_find", ir_here(), found, access->pointer.provenance, access->space,
                     may_be, ir_address(access->pointer.value), access->size, access->mode));
    access->pointer = (struct pointer){access->pointer.value, found, false};
}

struct access *finish_access(struct body *body, struct ir *steps, struct access given)
{
    struct access *access = NEW(struct access);
    *access = given;
    if (!access->size)
        access->size = ir_int(access->bytes);
    if (access->may_be_outside && access->pointer.may_be_lost)
        find_object(body, steps, access);
    return access;
}

static struct access *access_to(struct body *body, struct ir *steps, struct node *lvalue,
                                enum access_kind kind, unsigned mode)
{
    const struct place place = find_place(body, steps, lvalue);
    const struct type *type = place.object_type;
    return finish_access(
        body, steps,
        (struct access){
            .kind = kind,
            .node = lvalue,
            .pointer = {ir_prefix("&", place.object), place.pointer.provenance,
                        place.pointer.may_be_lost},
            .may_be_outside = place.pointer.provenance && !place.is_root_proved && type->size,
            .space = place.space,
            .mode = mode,
            .bytes = type->size,
            .align = place.align < type->align ? place.align : type->align,
            .size = ir_sizeof(ir_type(type)),
            .front = place.front,
            .back = place.back,
            .element = place.element,
            .regions = lvalue->type->size ? shadowed_regions_of(body->twin->program, lvalue) : 0,
            .reach = place.reach,
            .extent = place.element->size,
            .place = place});
}

static bool needs_no_check(const struct body *body, struct node *lvalue)
{
    return !(lvalue->type->size && shadowed_regions_of(body->twin->program, lvalue)) &&
           is_certain(lvalue);
}

struct ir *lower_load(struct body *body, struct node *lvalue)
{
    if (needs_no_check(body, lvalue))
        return ir_source(lvalue);
    struct ir *steps = ir_steps();
    struct access *access = access_to(body, steps, lvalue, ACCESS_LOAD, CLSAN_READ);
    return ir_then(steps, ir_marker(ROLE_ACCESS, lvalue, access, access->place.lvalue));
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
    struct access *access =
        access_to(body, steps, node->children[0], ACCESS_UPDATE,
                  is_assignment && !*node->operation ? CLSAN_WRITE : CLSAN_READ | CLSAN_WRITE);
    access->update = node;
    access->operand = operand;
    return ir_then(steps, ir_marker(ROLE_ACCESS, node->children[0], access,
                                    update_on(access, access->place.lvalue)));
}
