/* To search among all of a launch's objects is slow. But symbolic execution follows pointers
 * through private structs and arrays, and so mostly knows the few that one can have come from. */
#include "rewrite/lower/lost_pointers.h"

#include "rewrite/analysis/symbolic/values.h"

enum { MOST_ORIGINS = 4 };

/* The compiler may merge constants, and a static variable may be in no list. */
static bool are_listed(struct list origins)
{
    LIST_EACH (const struct storage, origin, origins)
        if (origin->variable && (origin->variable->is_static || !origin->size ||
                                 innermost(origin->variable->type)->space == SPACE_CONSTANT ||
                                 innermost(origin->variable->type)->space == SPACE_GLOBAL))
            return false;
    return origins.count && origins.count <= MOST_ORIGINS;
}

static unsigned slot_of(struct twin *twin, const struct storage *origin, enum space space)
{
    const unsigned object = origin->variable ? object_number(twin, origin->variable->uses.items[0])
                                             : CLSAN_FIRST_ARGUMENT + (unsigned)origin->argument;
    return known_slot(twin, object, space);
}

static struct ir *searching(struct body *body, const struct access *access, struct ir *found,
                            struct ir *given)
{
    const struct program *program = body->twin->program;
    const bool may_be_svm = access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC;
    const bool may_be_unlisted = (program->has_unlisted_pointees || program->shares_variables) &&
                                 (may_be_svm || access->space == SPACE_CONSTANT);
    struct ir *may_be = ir_binary(may_be_svm ? ir_device("CLSAN_MAY_BE_SVM") : ir_int(0), "|",
                                  may_be_unlisted ? ir_device("CLSAN_MAY_BE_UNLISTED") : ir_int(0));
    if (may_be_unlisted && access->space == SPACE_CONSTANT)
        may_be = ir_binary(may_be, "|", ir_device("CLSAN_MAY_BE_LOW"));
    if (program->imports_pointers)
        may_be = ir_binary(may_be, "|", ir_device("CLSAN_MAY_BE_IMPORTED"));
    body->twin->manifest.facts.needs_svm_ranges |= may_be_svm;
    return ir_helper("clsan_find", ir_here(), found, given, access->space, may_be,
                     ir_address(access->pointer.value), access->size, access->mode);
}

void find_object(struct body *body, struct ir *steps, struct access *access)
{
    struct list origins = origins_of(&body->twin->proofs, access->reach);
    struct ir *found = add_provenance(body, ir_device("CLSAN_LOST")), *search = ir_steps();
    struct ir *given = access->pointer.provenance;
    origins = are_listed(origins) ? origins : (struct list){0};
    LIST_EACH (const struct storage, origin, origins) {
        struct ir *guess = origins.count == 1 ? found : temporary_provenance();
        ir_add(search, ir_helper("clsan_try_known", ir_here(), guess, given,
                                 slot_of(body->twin, origin, access->space), origins.count == 1,
                                 ir_address(access->pointer.value), access->size, access->mode));
        given = guess;
    }
    if (given != found)
        ir_add(search, searching(body, access, found, given));
    access->skips_search = ir_marker(ROLE_SLOT, NULL, NULL, ir_int(0));
    ir_add(steps, ir_choice(access->skips_search, ir_nothing(), ir_then(search, ir_nothing())));
    access->pointer.provenance = found;
}
