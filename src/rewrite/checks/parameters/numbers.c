/* Says, for each buffer argument, what class of number the kernel loads from it and stores in it.
 * The layer follows those from launch to launch. */
#include "rewrite/analysis/pointers.h"
#include "rewrite/checks/parameters/meaning.h"
#include "rewrite/checks/passes.h"
#include "rewrite/lower/access.h"

/* One direction of an access. */
struct use {
    const struct access *access;
    unsigned mode;
    enum meaning meaning;
};

static enum number_class class_of(const struct type *type)
{
    type = lane_type(innermost(type));
    type = type->kind == TYPE_ATOMIC ? type->element : type;
    if (type->kind == TYPE_FLOAT)
        return NUMBERS_FLOATING;
    return type->kind == TYPE_INTEGER && type->size > 1 ? NUMBERS_INTEGER : NUMBERS_UNKNOWN;
}

/* Atomics that exchange or compare are how programs update floating values, through integers. */
static enum meaning meaning_of(const struct access *access, unsigned mode)
{
    struct node *node = access->node, *update = access->update;
    switch (access->kind) {
    case ACCESS_LOAD:
        return meaning_of_loaded(node);
    case ACCESS_UPDATE:
        return meaning_of_stored(update);
    case ACCESS_VECTOR:
        return strstr(node->name, "_half") ? MEANING_NUMBER
               : mode == CLSAN_READ        ? meaning_of_loaded(node)
                                           : meaning_of_stored(node->children[0]);
    case ACCESS_RESULT:
        return MEANING_NUMBER;
    case ACCESS_ATOMIC:
        return access->atomic->stores == STORES_COMBINED && word_in(access->atomic->sign, "+ -")
                   ? MEANING_NUMBER
                   : MEANING_REINTERPRETED;
    default:
        return MEANING_NONE;
    }
}

static struct ir *collect(void *uses, struct ir *ir)
{
    static const unsigned modes[] = {CLSAN_READ, CLSAN_WRITE};
    if (!is_marker(ir, ROLE_ACCESS))
        return ir;
    for (const struct access *side = ir->details; side; side = side->second)
        for (size_t i = 0; i < COUNT_OF(modes); i++)
            if (side->mode & modes[i] && side->regions & ~CLSAN_PRIVATE_REGIONS)
                list_add(uses,
                         NEW_WITH(struct use, side, modes[i],
                                  side == ir->details ? meaning_of(side, modes[i]) : MEANING_NONE));
    return ir;
}

/* A later load may get what the launch itself has stored. */
static bool precedes_stores(const struct node *load, struct list uses)
{
    LIST_EACH (const struct use, use, uses) {
        const struct node *store = use->access->update ? use->access->update : use->access->node;
        if (use->mode == CLSAN_WRITE && (store->owner != load->owner || store->order < load->order))
            return false;
    }
    return true;
}

static unsigned site_of(struct twin *twin, const struct use *use)
{
    const struct type *type = lane_type(innermost(use->access->element));
    type = type->kind == TYPE_ATOMIC ? type->element : type;
    return add_site(twin, use->access->node, NULL, 0, (struct site){.type = type->plain->name});
}

static void describe(struct twin *twin, const struct variable *parameter, uint32_t number,
                     struct list uses)
{
    const struct use *load = NULL, *store = NULL;
    enum number_class class = class_of(parameter->type->element);
    LIST_EACH (const struct use, use, uses) {
        const enum number_class own = class_of(use->access->element);
        if (!own || (class && class != own) || use->meaning == MEANING_REINTERPRETED)
            return;
        class = own;
        if (use->meaning && use->mode == CLSAN_WRITE && !store)
            store = use;
        if (use->meaning && use->mode == CLSAN_READ && !load &&
            precedes_stores(use->access->node, uses))
            load = use;
    }
    const struct number_use row = {number, class, load ? site_of(twin, load) : NO_SITE,
                                   store ? site_of(twin, store) : NO_SITE};
    if (load || store)
        ADD_ROW(twin->manifest.numbers, &row);
}

/* Kernels that share variables have one twin, in which their regions are not told apart. Nor are
 * those of the last arguments. */
static void describe_arguments(struct twin *twin)
{
    const struct function *kernel = twin->program->kernel;
    struct list all = {0};
    if (twin->program->shares_variables)
        return;
    LIST_EACH (struct body, body, twin->bodies)
        ir_rewrite(body->statements, collect, &all);
    LIST_EACH (const struct variable, parameter, kernel->parameters) {
        const uint64_t region = argument_region(parameter_index);
        struct list uses = {0};
        LIST_EACH (const struct use, use, all)
            if (use->access->regions & region)
                list_add(&uses, use);
        if (parameter->type->kind == TYPE_POINTER && region & twin->manifest.facts.buffers &&
            parameter_index < CLSAN_REGION_LAST_ARGUMENT)
            describe(twin, parameter, (uint32_t)parameter_index, uses);
    }
}

const struct pass numbers_pass = {GROUP_SUSPECT, .begin = describe_arguments};
