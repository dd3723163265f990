/* What a unit's functions ask of a device, and of its linker. */
#include "limits/profile.h"
#include "rewrite/front/outline.h"
#include "rewrite/lint/lint.h"

/* The token of one of `words` among the specifiers and attributes before a name, or -1. */
static int specifier(const struct unit *unit, const struct entity *function, const char *words)
{
    for (int at = function->token; at >= 0 && !token_in(&unit->tokens.at[at], "; }"); at--)
        if (token_in(&unit->tokens.at[at], words))
            return at;
    return -1;
}

bool is_kernel_entity(const struct unit *unit, const struct entity *function)
{
    return specifier(unit, function, "kernel __kernel") >= 0;
}

/* In C99 such a definition gives no function to call, unless another declaration is not inline. */
void find_plain_inlines(struct unit *unit, json_t *remarks)
{
    static const char inlines[] = "inline __inline __inline__";
    const struct list outline = outline_of(unit);
    struct map linkable = {0}, called = {0};
    LIST_EACH (struct entity, entity, outline) {
        if (entity->kind == ENTITY_CALL)
            *slot_named(&called, entity->name) = entity;
        else if (entity->kind == ENTITY_FUNCTION &&
                 (specifier(unit, entity, inlines) < 0 ||
                  specifier(unit, entity,
                            "static extern kernel __kernel always_inline __always_inline__") >= 0))
            *slot_named(&linkable, entity->name) = entity;
    }
    LIST_EACH (const struct entity, entity, outline) {
        const char *name = entity->name;
        if (entity->kind == ENTITY_FUNCTION && entity->is_definition && !map_has(&linkable, name) &&
            map_has(&called, name))
            add_remark(remarks, TOPIC_DOUBT, unit, specifier(unit, entity, inlines),
                       arena_format("`%s` is plain `inline`, so a call that the compiler does not "
                                    "inline has no function to link to",
                                    name),
                       "write `static inline`");
    }
}

static void add_amount(struct unit *unit, json_t *remarks, const struct entity *entity,
                       enum limit limit, long long amount, const char *things)
{
    if (amount <= 0)
        return;
    const char *text = entity->kind == ENTITY_FUNCTION
                           ? arena_format("kernel `%s` has %lld %s", entity->name, amount, things)
                           : arena_format("`%s` takes %lld %s", entity->name, amount, things);
    json_t *remark = add_remark(remarks, TOPIC_NEED, unit, entity->token, text, "");
    set_integer(remark, "limit", limit);
    set_integer(remark, "amount", amount);
}

/* Takes those of one function, or of the file's scope, and gives the bytes of local memory. */
static long long measure_variables(struct unit *unit, json_t *remarks, struct list outline,
                                   const struct entity *function)
{
    long long local_bytes = 0;
    LIST_EACH (const struct entity, variable, outline) {
        const struct type *type = variable->type;
        if (variable->kind != ENTITY_VARIABLE || variable->function != function)
            continue;
        local_bytes += type->space == SPACE_LOCAL ? type->size : 0;
        if (type->space == SPACE_CONSTANT && type->size > 1024)
            add_amount(unit, remarks, variable, LIMIT_CONSTANT, type->size,
                       "bytes of constant memory");
    }
    return local_bytes;
}

static void measure_kernel(struct unit *unit, json_t *remarks, struct list outline,
                           const struct entity *kernel)
{
    long long bytes = 0, constants = 0, written = 0;
    LIST_EACH (const struct type, type, kernel->arguments) {
        const bool is_pointer = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
        bytes += is_pointer ? 8 : type->size;
        constants += is_pointer && type->element->space == SPACE_CONSTANT;
        written += type->image_access == IMAGE_WRITE_ONLY;
    }
    add_amount(unit, remarks, kernel, LIMIT_LOCAL,
               measure_variables(unit, remarks, outline, kernel), "bytes of local memory");
    add_amount(unit, remarks, kernel, LIMIT_PARAMETERS, bytes, "bytes of arguments");
    add_amount(unit, remarks, kernel, LIMIT_CONSTANT_ARGUMENTS, constants, "constant arguments");
    add_amount(unit, remarks, kernel, LIMIT_WRITE_IMAGES, written, "images to write");
    add_amount(unit, remarks, kernel, LIMIT_GROUP, kernel->required_items,
               "work-items in its required work-group");
}

void find_amounts(struct unit *unit, json_t *remarks)
{
    const struct list outline = outline_of(unit);
    measure_variables(unit, remarks, outline, NULL);
    LIST_EACH (const struct entity, entity, outline)
        if (entity->kind == ENTITY_FUNCTION && entity->is_definition &&
            is_kernel_entity(unit, entity))
            measure_kernel(unit, remarks, outline, entity);
}
