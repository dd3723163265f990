/* Accesses that are outside their object, misaligned, or against its flags.
 *
 * Each access is put behind a test. Where that fails, what may be made of the access is made byte
 * by byte, on a private copy. */
#include "rewrite/checks/bounds/grains.h"
#include "rewrite/checks/bounds/guards.h"
#include "rewrite/checks/bounds/pending.h"
#include "rewrite/checks/passes.h"

/* These two follow a failed test. `copy` is a private pointer. */
static void read_bytes(struct ir *steps, const struct access *access, struct ir *copy)
{
    ir_add(steps,
           ir_helper(arena_format("clsan_read_%s", space_word(access->space)),
                     ir_bytes(SPACE_PRIVATE, copy), access->size,
                     ir_bytes(access->space, access->pointer.value), ir_in_context("inside")));
}

static void write_bytes(struct ir *steps, const struct access *access, struct ir *copy)
{
    ir_add(steps,
           ir_helper(arena_format("clsan_write_%s", space_word(access->space)),
                     ir_bytes(SPACE_PRIVATE, copy), ir_bytes(access->space, access->pointer.value),
                     ir_in_context("inside")));
    if (access->after_partial_write)
        ir_add(steps, access->after_partial_write);
}

/* The access, made on a copy of the lvalue's object. */
static struct ir *made_on(const struct access *access, struct ir *copy)
{
    struct ir *value = lanes_in(&access->place, copy);
    return access->update ? update_on(access, value) : value;
}

static struct ir *made_in_part(struct body *body, const struct access *access)
{
    struct ir *steps = ir_steps(), *copy = scratch(body, access->place.object_type);
    if (access->mode & CLSAN_READ || access->place.lvalue != access->place.object)
        read_bytes(steps, access, ir_prefix("&", copy));
    if (!access->update)
        return ir_then(steps, made_on(access, copy));
    struct ir *value = keep(steps, access->node->type, made_on(access, copy));
    write_bytes(steps, access, ir_prefix("&", copy));
    return ir_then(steps, value);
}

/* A variable's address is not taken for this, which would keep it out of registers. */
static struct ir *made_on_zeros(struct body *body, const struct access *access)
{
    const struct type *type = access->place.object_type;
    struct ir *steps = ir_steps();
    if (type->kind != TYPE_RECORD)
        return ir_then(steps, made_on(access, keep(steps, type, ir_cast(type, 0))));
    struct ir *copy = scratch(body, type);
    ir_add(steps, ir_helper("clsan_read_private", ir_bytes(SPACE_PRIVATE, ir_prefix("&", copy)),
                            access->size, 0, 0));
    return ir_then(steps, made_on(access, copy));
}

static struct ir *checked_lvalue(struct body *body, const struct access *access, struct ir *right)
{
    const struct type *type = access->node->type;
    struct ir *in_arrays = has_indices_inside(body, access), *value = right;
    if (!in_arrays && !access->may_be_outside)
        return right;
    struct ir *nothing = in_arrays || is_arithmetic(type) ? made_on_zeros(body, access) : NULL;
    if (access->may_be_outside)
        value = guarded_by_pointer(body, access,
                                   (struct outcomes){right, nothing, made_in_part(body, access)});
    if (in_arrays)
        value = ir_choice(in_arrays, value, nothing);
    /* The conditional operator would promote a `char`, and so choose another overload. */
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT ? ir_cast(type, value) : value;
}

/* For the built-ins that also take a private pointer, which is their last argument. */
static struct ir *checked_on_copy(struct body *body, const struct access *access, struct ir *right)
{
    /* A type with no name outside the function gets raw bytes: here, room for a double16. */
    static const struct type any_vector = {
        .name = "uchar", .is_local = true, .size = 128, .align = 32};
    const struct type *type = access->node->type;
    struct ir *slow = ir_steps(), *copy = ir_prefix("&", scratch(body, &any_vector));
    struct ir *value =
        ir_new(IR_CALL, access->call->text, access->call->count, access->call->operands);
    value->operands[value->count - 1] =
        ir_cast(pointer_into(SPACE_PRIVATE, access->element->plain), copy);
    if (access->kind == ACCESS_VECTOR)
        value->operands[value->count - 2] = ir_int(0);
    if (access->mode == CLSAN_READ) {
        read_bytes(slow, access, copy);
    } else {
        if (type->kind == TYPE_VOID)
            ir_add(slow, value);
        value = type->kind == TYPE_VOID ? ir_nothing() : keep(slow, type, value);
        write_bytes(slow, access, copy);
    }
    return guarded_by_pointer(body, access, (struct outcomes){right, NULL, ir_then(slow, value)});
}

static struct ir *stored_by(const struct access *access, struct ir *old, struct ir *given)
{
    const struct atomic *atomic = access->atomic;
    switch (atomic->stores) {
    case STORES_COMBINED:
        return ir_binary(old, atomic->sign, given);
    case STORES_CHOSEN:
        return ir_choice(ir_binary(old, atomic->sign, given), old, given);
    case STORES_IF_EQUAL:
        return ir_choice(ir_binary(old, "==", given), access->call->operands[2], old);
    default:
        return given;
    }
}

/* An atomic function takes no private pointer, so a faulty one is worked out here, and is no longer
 * atomic. */
static struct ir *checked_atomic(struct body *body, const struct access *access, struct ir *right)
{
    const struct type *type =
        access->element->kind == TYPE_ATOMIC ? access->element->element : access->element;
    struct ir *slow = ir_steps(), *copy = scratch(body, type);
    struct ir *given =
        access->atomic->operands ? access->call->operands[1] : ir_int(access->atomic->constant);
    if (access->second)
        given = ir_prefix("*", given);
    read_bytes(slow, access, ir_prefix("&", copy));
    struct ir *result = keep(slow, type, copy);
    if (access->atomic->stores != STORES_NOTHING) {
        ir_add(slow, ir_assign(copy, stored_by(access, result, given)));
        write_bytes(slow, access, ir_prefix("&", copy));
    }
    const struct type *gives = access->node->type;
    if (!access->second)
        return ir_cast(
            gives, guarded_by_pointer(body, access,
                                      (struct outcomes){right, ir_cast(gives, 0),
                                                        ir_then(slow, ir_cast(gives, result))}));
    result =
        ir_binary(ir_binary(result, "==", given), "||", ir_sequence(ir_assign(given, result), 0));
    struct ir *checked =
        ir_choice(allows_if_needed(body, access), right, ir_then(slow, ir_cast(gives, result)));
    return ir_cast(gives, ir_and(allows(body, access->second), checked));
}

/* Every work-item must still make these two calls, so a fault only lowers their counts. */
static struct ir *checked_copy(struct body *body, const struct access *to, struct ir *right)
{
    const struct access *from = to->second;
    struct ir *to_site = site_for(body, to), *from_site = site_for(body, from);
    struct ir *count = ir_helper(
        to->space == SPACE_LOCAL ? "clsan_copy_to_local" : "clsan_copy_to_global", ir_here(),
        to_site, from_site, to->size, to->count, ir_bytes(to->space, to->pointer.value), to->stride,
        to->pointer.provenance, ir_bytes(from->space, from->pointer.value), from->stride,
        from->pointer.provenance);
    return ir_sequence(ir_assign(to->count, count), right);
}

static struct ir *checked_wait(struct body *body, const struct access *list, struct ir *right)
{
    struct ir *is_right = ir_binary(ir_binary(list->count, "<=", 0), "||", allows(body, list));
    struct ir *inside =
        ir_helper("clsan_events_inside", ir_here(), ir_sizeof(ir_prefix("*", list->pointer.value)));
    return ir_sequence(ir_assign(list->count, ir_choice(is_right, list->count, inside)), right);
}

static struct ir *verdict_on(struct body *body, struct ir *steps, const struct access *side)
{
    return keep(steps, &ulong_type,
                ir_helper("clsan_check_bytes", ir_here(), side->pointer.provenance,
                          site_for(body, side), side->mode, ir_address(side->pointer.value),
                          side->count));
}

/* A faulty memset is a copy with no bytes to read, and its value in their place. */
static struct ir *checked_bytes(struct body *body, const struct access *to, struct ir *right)
{
    const struct access *from = to->second ? to->second : to;
    const struct type *byte = named_type("uchar");
    const char *name =
        arena_format("clsan_move_%s_to_%s", space_word(from->space), space_word(to->space));
    INSTANTIATE(body->twin, "CLSAN_MOVE_BYTES", name, ir_type(pointer_into(to->space, byte)),
                ir_type(pointer_into(from->space, byte)));
    struct ir *steps = ir_steps(), *read = to->second ? verdict_on(body, steps, from) : ir_int(0);
    struct ir *written = verdict_on(body, steps, to), *inside = ir_in_context("inside");
    struct ir *slow =
        ir_sequence(ir_assign(inside, ir_helper("clsan_bytes_inside", written, to->count)),
                    ir_helper(name, ir_bytes(to->space, to->pointer.value), inside,
                              ir_bytes(from->space, from->pointer.value),
                              ir_helper("clsan_bytes_inside", read, to->count),
                              to->second ? ir_int(0) : to->call->operands[1]));
    if (to->after_partial_write)
        ir_add(slow, to->after_partial_write);
    struct ir *is_whole = ir_binary(to->second ? ir_binary(read, "&", written) : written,
                                    "==", ir_device("CLSAN_WHOLE"));
    return ir_then(steps, ir_choice(is_whole, right, slow));
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    static struct ir *(*const checks[])(struct body *, const struct access *, struct ir *) = {
        [ACCESS_LOAD] = checked_lvalue,    [ACCESS_UPDATE] = checked_lvalue,
        [ACCESS_VECTOR] = checked_on_copy, [ACCESS_RESULT] = checked_on_copy,
        [ACCESS_ATOMIC] = checked_atomic,  [ACCESS_COPY] = checked_copy,
        [ACCESS_BYTES] = checked_bytes,    [ACCESS_WAIT] = checked_wait};
    const struct access *access = ir->details;
    if (is_marker(ir, ROLE_NODE))
        return with_pending_recorded(body, ir);
    return is_marker(ir, ROLE_ACCESS) && access->kind != ACCESS_TEXEL
               ? checks[access->kind](body, access, ir)
               : ir;
}

const struct pass bounds_pass = {.begin = find_grains, .visit = visit};
