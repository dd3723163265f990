/* Lists the constants that static variables point at, for the pointers that are read from those.
 *
 * A kernel may not have them in scope. So each unit ends with a function that lists its own, and
 * one that is declared inside a function is listed after its declaration. */
#include "rewrite/lower/lower.h"
#include "rewrite/lower/pointers.h"

const char *listing_name(size_t unit)
{
    return arena_format(OURS "list_constants%zu", unit);
}

static struct ir *listing(struct twin *twin, struct node *pointee)
{
    const unsigned number = object_number(twin, pointee);
    return ir_helper(
        "clsan_know_object", ir_here(), known_slot(twin, number, SPACE_CONSTANT), SPACE_CONSTANT,
        ir_address(pointee->variable ? ir_prefix("&", ir_source(pointee)) : ir_source(pointee)),
        pointee->type->size, number);
}

static bool needs_listings(const struct program *program)
{
    return program->pointees.count && program->lost_spaces & 1U << SPACE_CONSTANT;
}

void list_pointees(struct twin *twin)
{
    struct program *program = twin->program;
    for (size_t i = 0; needs_listings(program) && i < program->units.count; i++) {
        struct ir *block = ir_statements(IR_BLOCK);
        LIST_EACH (struct node, pointee, program->pointees) {
            const struct function *owner = pointee->variable ? pointee->variable->function : NULL;
            program->has_unlisted_pointees |= owner && owner->has_jumps;
            if (!owner && pointee->unit == program->units.items[i])
                ir_add(block, listing(twin, pointee));
        }
        list_add(&twin->listings, block);
    }
}

struct ir *with_pointees_listed(struct body *body, const struct node *declarations, struct ir *made)
{
    struct ir *all = ir_list(made);
    for (int i = 0; needs_listings(body->twin->program) && i < declarations->count; i++) {
        const struct variable *variable = declarations->children[i]->variable;
        if (variable && variable->as_pointee)
            ir_add(all, listing(body->twin, variable->as_pointee));
    }
    return all->count > 1 ? all : made;
}
