/* Numbers the objects that pointers point into, and makes their provenances. */
#include "device/records.h"
#include "rewrite/lower/pointers.h"
#include "rewrite/source/locate.h"

struct ir *temporary_provenance(void)
{
    return ir_prefix("&", temporary(device_type("clsan_provenance")));
}

struct ir *add_provenance(struct body *body, struct ir *object)
{
    struct ir *provenance =
        ir_prefix("&", add_variable(body, device_type("clsan_provenance"), NULL, NULL));
    ir_add(body->prologue, ir_helper("clsan_set", provenance, 0, 0, 1, object));
    return provenance;
}

struct ir *shared_provenance(struct body *body, const char *object, const void *owner)
{
    struct ir **slot = body_slot(body, object, owner);
    return *slot = *slot ? *slot : add_provenance(body, ir_device(object));
}

struct ir *provenance_of(struct body *body, const struct variable *variable)
{
    return shared_provenance(body, "CLSAN_UNSET", variable);
}

struct ir *handle_provenance(struct body *body, const struct node *argument)
{
    if (argument->handle)
        return provenance_of(body, argument->handle);
    if (!argument->is_constant)
        give_up("it chooses an image or a sampler in a way that the rewriter cannot follow");
    struct ir **slot = body_slot(body, arena_format("sampler %lld", argument->integer), NULL);
    if (!*slot) {
        *slot = add_provenance(body, ir_device("CLSAN_NULL"));
        ir_add(body->prologue, ir_assign(ir_arrow(*slot, "size"), argument->integer));
    }
    return *slot;
}

unsigned object_number(struct twin *twin, const struct node *node)
{
    struct manifest *manifest = &twin->manifest;
    const struct variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
    const char *key = arena_format("object %p", variable ? (const void *)variable : node);
    const unsigned index = number_of(twin, key, manifest->variables.count);
    if (index == manifest->variables.count) {
        const int token = variable ? variable->token : node->first;
        const char *declared =
            token < 0 ? "" : line_of(variable ? variable->unit : node->unit, token);
        const struct type *type = node->type;
        const bool has_rows = type->kind == TYPE_ARRAY && type->element->kind == TYPE_ARRAY;
        const struct named_object object = {shown_text(node), declared, type->space,
                                            (uint64_t)type->size,
                                            has_rows ? (uint64_t)type->element->size : 0};
        ADD_ROW(manifest->variables, &object);
    }
    if (manifest->facts.first_variable + index > CLSAN_OBJECT_MASK)
        give_up("it takes the address of more than %u objects", CLSAN_OBJECT_MASK);
    return manifest->facts.first_variable + index;
}

unsigned known_slot(struct twin *twin, unsigned object, enum space space)
{
    const unsigned slot =
        number_of(twin, arena_format("known %u %d", object, space), twin->known_count);
    twin->known_count += slot == twin->known_count;
    return slot;
}

static struct ir *knowing(struct twin *twin, unsigned object, enum space space,
                          struct ir *provenance, struct ir *shift)
{
    return ir_helper("clsan_know", ir_here(), known_slot(twin, object, space), space, provenance,
                     shift);
}

void make_known(struct body *body, struct ir *steps, unsigned object, enum space space,
                struct pointer start)
{
    const unsigned lost = body->twin->program->lost_spaces;
    if (lost & 1U << space)
        ir_add(steps, knowing(body->twin, object, space, start.provenance, ir_int(0)));
    if (lost & 1U << SPACE_GENERIC && space != SPACE_CONSTANT && space != SPACE_GENERIC)
        ir_add(steps, knowing(body->twin, object, SPACE_GENERIC, start.provenance,
                              ir_binary(ir_address(ir_bytes(SPACE_GENERIC, start.value)), "-",
                                        ir_address(start.value))));
}

struct ir *object_provenance(struct body *body, struct ir *steps, const struct node *node,
                             enum space space, struct ir *start)
{
    const unsigned number = object_number(body->twin, node);
    struct object *object =
        NEW_WITH(struct object, .provenance = temporary_provenance(), .variable = node->variable);
    struct ir *size = node->variable && node->type->kind != TYPE_ARRAY
                          ? ir_sizeof(ir_name(node->variable->name))
                          : ir_int(node->type->size);
    if (!node->type->size) {
        add_gap(body->twin, node, "an array of unknown length");
        size = ir_device("CLSAN_LARGEST_SIZE");
    }
    struct ir *set = ir_helper("clsan_set", object->provenance, ir_address(start), size,
                               node->type->align, number);
    ir_add(steps, node->variable ? ir_marker(ROLE_OBJECT, NULL, object, set) : set);
    make_known(body, steps, number, space, (struct pointer){start, object->provenance});
    return object->provenance;
}

struct ir *part_provenance(struct body *body, struct ir *steps, struct ir *whole,
                           const struct node *node, struct ir *start, struct ir *size)
{
    struct manifest *manifest = &body->twin->manifest;
    const struct part part = {shown_text(node)};
    const unsigned index =
        number_of(body->twin, arena_format("part %s", part.name), manifest->parts.count);
    struct ir *narrowed = temporary_provenance();
    if (index == manifest->parts.count)
        ADD_ROW(manifest->parts, &part);
    if (index >= CLSAN_OBJECT_MASK)
        give_up("it takes the address of more than %u arrays in structs", CLSAN_OBJECT_MASK);
    ir_add(steps, ir_helper("clsan_narrow", narrowed, whole, ir_address(start), size, index + 1));
    return narrowed;
}
