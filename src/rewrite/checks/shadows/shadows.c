#include "rewrite/checks/shadows/shadows.h"

#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/checks/passes.h"

static struct ir *slot_of(long long value)
{
    return ir_marker(ROLE_SLOT, NULL, NULL, ir_int(value));
}

struct touch *touch_new(unsigned how, const struct type *type, long long count)
{
    const bool fills_fourth_lane =
        how & CLSAN_CHANGES && type->kind == TYPE_VECTOR && type->length == 3;
    const uint64_t select =
        count > 1 ? (UINT64_C(1) << count) - 1 : cells_of(type) | (fills_fourth_lane ? 8 : 0);
    return NEW_WITH(struct touch, how, .offset = ir_int(0), .bytes = type->size * count,
                    .cell = cell_of(type), .select = select, .call = slot_of(0),
                    .how_and_site = slot_of(how), .init_mask = slot_of(0), .digest = slot_of(0),
                    .before = ir_sequence(ir_nothing()), .after = ir_sequence(ir_nothing()));
}

void note_stored(struct twin *twin, uint64_t regions, uint64_t from)
{
    if (regions & twin->program->regions[SPACE_LOCAL])
        twin->manifest.facts.local_taint |= from;
}

void note_carried(struct twin *twin, uint64_t regions, uint64_t from)
{
    note_stored(twin, regions, from);
    for (int i = 0; i < CLSAN_REGIONS; i++)
        if ((regions & ~CLSAN_PRIVATE_REGIONS) >> i & 1)
            twin->manifest.facts.regions[i].carries |= from;
}

/* Tells the layer what a site does to its regions. `is_whole` is false for some lanes of a vector,
 * which need granules of their own. */
static void describe(struct body *body, const struct access *access, bool is_whole)
{
    const struct touch *touch = access->touch;
    const uint64_t regions = access->regions & ~CLSAN_PRIVATE_REGIONS;
    if (!regions)
        return;
    const bool is_placed = add_touch(&body->twin->proofs, access->reach, access->extent,
                                     access->mode, is_whole && touch->bytes == access->extent);
    const unsigned shift =
        (unsigned)__builtin_ctzll((is_whole ? touch->bytes : touch->cell) | access->align);
    for (int i = 0; i < CLSAN_REGIONS; i++) {
        struct region_use *use = &body->twin->manifest.facts.regions[i];
        if (!(regions >> i & 1))
            continue;
        use->mode |= access->mode;
        use->kinds |= touch->how & CLSAN_KIND;
        use->wild |= is_placed ? 0 : access->mode;
        use->shift = shift < use->shift ? shift : use->shift;
        if ((uint64_t)access->element->size > use->element)
            use->element = (uint64_t)access->element->size;
    }
}

static struct ir *attaching(struct ir *provenance, size_t index)
{
    return ir_helper("clsan_attach_shadows", ir_here(), provenance, index);
}

/* A variable that is reached by name has a provenance that needs no address. */
static struct ir *shadows_of_variable(struct body *body, const struct variable *variable)
{
    struct ir **slot = body_slot(body, "shadows", variable);
    if (!*slot) {
        *slot = add_provenance(body, ir_int(object_number(body->twin, variable->uses.items[0])));
        ir_add(body->prologue, attaching(*slot, (size_t)variable->shadow_index));
    }
    return *slot;
}

static struct ir *call_for(struct body *body, const struct access *access,
                           const struct touch *touch, uint64_t regions)
{
    struct ir *provenance = access->pointer.provenance, *offset = touch->offset;
    if (access->variable)
        provenance = shadows_of_variable(body, access->variable);
    else
        offset = ir_binary(ir_helper("CLSAN_OFFSET", provenance, ir_address(access->pointer.value)),
                           "+", offset);
    return ir_helper("CLSAN_TOUCH", provenance, regions, touch->how_and_site, offset, touch->bytes,
                     touch->cell, touch->select, touch->init_mask, touch->digest);
}

struct ir *touching_again(struct body *body, const struct access *access, const struct touch *touch)
{
    return call_for(body, access, touch,
                    access->regions & ~body->twin->program->regions[SPACE_GLOBAL]);
}

/* A private variable that is reached by name is left to the check of unset values. */
static void add_call(struct body *body, const struct access *access, bool is_whole)
{
    if (access->variable && access->variable->taint)
        return;
    access->touch->call->operands[0] = call_for(body, access, access->touch, access->regions);
    describe(body, access, is_whole);
}

/* One lane by an index is a scalar of its own. One of a swizzle could be any of those. */
static void touch_lvalue(struct body *body, struct access *access, unsigned how)
{
    const struct place *place = &access->place;
    const bool is_one_lane = place->lane && !place->chosen.count;
    const struct type *type = is_one_lane ? place->object_type->element : place->object_type;
    struct touch *touch = access->touch = touch_new(how, type, 1);
    if (place->root->variable)
        touch->offset = place->offset;
    if (is_one_lane)
        touch->offset = ir_binary(touch->offset, "+",
                                  ir_binary(ir_cast(&uint_type, place->lane), "*", type->size));
    if (place->chosen.count)
        touch->select = 0;
    for (int i = 0; i < place->chosen.count; i++)
        touch->select |= UINT64_C(1) << place->chosen.from[i];
    add_call(body, access, !place->chosen.count || touch->select == cells_of(type));
}

static struct ir *touched_copy(struct body *body, struct access *to)
{
    struct access *from = to->second;
    struct ir *call =
        ir_helper("clsan_touch_copy", ir_here(), to->count, to->size, cell_of(to->element));
    for (struct access *side = to; side; side = side->second) {
        side->touch =
            touch_new(CLSAN_ASYNC | CLSAN_PLAIN | (side == to ? CLSAN_CHANGES : CLSAN_LOADS),
                      side->element, 1);
        describe(body, side, true);
        ir_add(call, side->pointer.provenance);
        ir_add(call, ir_bits(side->regions));
        ir_add(call, side->touch->how_and_site);
        ir_add(call, ir_address(side->pointer.value));
        ir_add(call, side->stride);
    }
    note_carried(body->twin, to->regions, from->regions);
    body->twin->manifest.facts.has_global_phases = true;
    return call;
}

/* A memset has no second side, and passes its first again with no regions. */
static struct ir *touched_bytes(struct body *body, struct access *to)
{
    const struct type *step = NEW_WITH(struct type, TYPE_INTEGER, .size = to->extent);
    struct access *sides[] = {to, to->second ? to->second : to};
    const char *name = arena_format("clsan_touch_bytes_%s", space_word(sides[1]->space));
    INSTANTIATE(body->twin, "CLSAN_TOUCH_BYTES", name,
                ir_type(pointer_into(sides[1]->space, named_type("uchar"))));
    struct ir *call = ir_helper(
        name, ir_here(), to->count, to->extent, ir_bytes(sides[1]->space, sides[1]->pointer.value),
        to->second ? ir_int(-1) : ir_binary(to->call->operands[1], "&", 255));
    for (struct access *side = to; side; side = side->second) {
        side->touch = touch_new(CLSAN_PLAIN | (side == to ? CLSAN_CHANGES : CLSAN_LOADS), step, 1);
        struct access aligned = *side;
        aligned.align = side->extent;
        describe(body, &aligned, true);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        ir_add(call, sides[i]->pointer.provenance);
        ir_add(call, ir_bits(i && !to->second ? 0 : sides[i]->regions));
        ir_add(call, sides[i]->touch->how_and_site);
        ir_add(call, ir_address(sides[i]->pointer.value));
    }
    note_carried(body->twin, to->regions, to->second ? to->second->regions : 0);
    to->after_partial_write = ir_helper("clsan_touch_inside", ir_here(), to->pointer.provenance,
                                        to->regions, ir_address(to->pointer.value));
    return call;
}

/* The result of __builtin_add_overflow and its like is not there yet, and has two operands. */
static struct ir *stored_by_call(const struct access *access)
{
    struct ir *const *operands = access->call->operands;
    if (!ends_with(access->node->name, "_overflow"))
        return operands[0];
    struct ir *first = ir_binary(ir_cast(&ulong_type, operands[0]), "*", 37);
    return ir_cast(&ulong_type, ir_binary(first, "+", operands[1]));
}

static struct ir *touched(struct body *body, struct access *access, struct ir *operation)
{
    const bool is_plain =
        access->kind != ACCESS_ATOMIC || calls_builtin(access->node, "atomic_init");
    const unsigned how = (is_plain ? CLSAN_PLAIN : 0) |
                         (access->mode & CLSAN_READ ? CLSAN_LOADS : 0) |
                         (access->mode & CLSAN_WRITE ? CLSAN_CHANGES : 0);
    if (access->call) {
        access->touch = touch_new(how, access->element, access->bytes / access->element->size);
        add_call(body, access, true);
    } else {
        touch_lvalue(body, access, how);
    }
    struct touch *touch = access->touch;
    if (access->may_be_outside)
        access->after_partial_write =
            ir_helper("clsan_touch_inside", ir_here(), access->pointer.provenance, access->regions,
                      ir_address(access->pointer.value));
    if (access->update && access->mode == CLSAN_WRITE) {
        struct ir *steps = ir_steps();
        touch->stored = keep(steps, access->node->type, operation);
        ir_add(steps, ir_sequence(touch->before, touch->call));
        return ir_then(steps, touch->stored);
    }
    if (access->mode == CLSAN_WRITE && access->kind != ACCESS_ATOMIC)
        touch->stored = stored_by_call(access);
    return ir_sequence(touch->before, touch->call, touch->after, operation);
}

static struct ir *touched_texel(struct body *body, struct access *access, struct ir *operation)
{
    const bool reads = access->mode == CLSAN_READ;
    struct touch *touch = access->touch =
        touch_new(CLSAN_PLAIN | (reads ? CLSAN_LOADS : CLSAN_CHANGES), access->element, 1);
    touch->stored = reads ? NULL : ir_cast(access->element, access->call->operands[2]);
    touch->call->operands[0] =
        ir_helper("CLSAN_TOUCH_TEXEL", access->pointer.provenance, access->regions,
                  touch->how_and_site, access->pointer.value, touch->select, touch->digest);
    describe(body, access, true);
    return ir_sequence(touch->call, touch->after, operation);
}

static bool may_have_init_shadow(const struct variable *parameter)
{
    return parameter->type->kind == TYPE_IMAGE || (parameter->type->kind == TYPE_POINTER &&
                                                   parameter->type->element->space != SPACE_LOCAL);
}

static const char *init_shadow_name(size_t index)
{
    return arena_format(OURS "init_shadow%zu", index);
}

static struct ir *if_init_shadow(size_t index, struct ir *inner)
{
    return ir_only_if(ir_binary(ir_name(INIT_SHADOWS_MACRO), "&", argument_region(index)), inner);
}

/* Tells a new provenance of its object's shadows. */
static struct ir *with_shadows(const struct program *program, const struct object *object,
                               struct ir *set)
{
    const struct variable *variable = object->variable;
    if (!object->is_argument) {
        const bool has_any = shadowed_among(program, variable->region & ~CLSAN_PRIVATE_REGIONS);
        return has_any
                   ? ir_sequence(set, attaching(object->provenance, (size_t)variable->shadow_index))
                   : set;
    }
    struct ir *all = ir_list(set);
    if (variable->type->kind != TYPE_SAMPLER)
        ir_add(all, attaching(object->provenance, program->shadowed.count + object->word));
    if (may_have_init_shadow(variable))
        ir_add(all,
               if_init_shadow(object->index, ir_assign(ir_arrow(object->provenance, "init_shadow"),
                                                       ir_name(init_shadow_name(object->index)))));
    return all;
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    if (is_marker(ir, ROLE_OBJECT))
        ir->operands[0] = with_shadows(body->twin->program, ir->details, ir->operands[0]);
    else if (access && access->kind == ACCESS_COPY && access->regions | access->second->regions)
        ir->operands[0] = ir_sequence(touched_copy(body, access), ir->operands[0]);
    else if (access && access->kind == ACCESS_TEXEL && access->regions)
        ir->operands[0] = touched_texel(body, access, ir->operands[0]);
    else if (access && access->kind == ACCESS_BYTES)
        ir->operands[0] = ir_sequence(touched_bytes(body, access), ir->operands[0]);
    else if (access && access->kind != ACCESS_WAIT && access->regions)
        ir->operands[0] = touched(body, access, ir->operands[0]);
    return ir;
}

/* A launch with shadows also gives the race shadow and the plan, and then each buffer's init
 * shadow. */
static void begin_launch(struct body *body)
{
    const size_t count = body->twin->program->shadowed.count + body->words + !body->words;
    const struct type *plan = device_type(arena_format("clsan_plan%zu", count));
    DEFINE_STRUCT(body->twin, plan, declared(device_type("clsan_plan"), "head"),
                  declared(array_of(device_type("clsan_shadow_layout"), count), "layouts"));

    struct ir *has_any =
        ir_binary(ir_name(RACE_SHADOWS_MACRO), "|", ir_device("CLSAN_BUFFER_INIT_SHADOWS"));
    ir_add(body->parameters, ir_only_if(has_any, declared(pointer_into(SPACE_GLOBAL, &ulong_type),
                                                          device_name("clsan_race_shadow"))));
    ir_add(body->parameters, ir_only_if(has_any, declared(plan, device_name("clsan_plan"))));
    LIST_EACH (const struct variable, parameter, body->function->parameters)
        if (may_have_init_shadow(parameter))
            ir_add(body->parameters,
                   if_init_shadow(parameter_index, declared(pointer_into(SPACE_GLOBAL, &uint_type),
                                                            init_shadow_name(parameter_index))));
    ir_add(body->start,
           ir_only_if(has_any, ir_assign(ir_in_context("layouts"),
                                         ir_member(ir_device("clsan_plan"), "layouts"))));
}

const struct pass shadows_pass = {WITH_SHADOWS, .begin_launch = begin_launch, .visit = visit};
