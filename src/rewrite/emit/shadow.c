#include "rewrite/emit/shadow.h"

#include "device/records.h"
#include "device/shadows.h"
#include "rewrite/analysis/handover.h"
#include "rewrite/analysis/provenance.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/touches.h"
#include "rewrite/tree/cells.h"

enum { LARGEST_GRANULE = 16 };

static long long grain_in(const struct frame *frame, const struct variable *variable)
{
    return variable->target >> CLSAN_REGION_PRIVATE ? grain_of(variable->type)
                                                    : frame->twin->program->escaped_grain;
}

static long long words_in(const struct frame *frame, const struct variable *variable)
{
    return 1 + (variable->type->size / grain_in(frame, variable) + 31) / 32;
}

static const char *declaration(struct frame *frame, struct variable *variable, const char *bits)
{
    const unsigned object =
        variable->uses.count ? object_number(frame->twin, frame->unit, variable->uses.items[0]) : 0;
    return code("(@UNSETS & %#lxul ? $declare(%s, %lld, %u, %s) : (void)0)", variable->taint, bits,
                words_in(frame, variable), object,
                variable->initial || variable->is_parameter ? "0" : "~0u");
}

const char *bits_of(struct frame *frame, struct variable *variable)
{
    bool is_new;
    const char *bits = lasting(frame, code("bits %d", variable->number), "uint",
                               code("[%lld]", words_in(frame, variable)), &is_new);
    if (is_new)
        text_format(&frame->prologue, "%s;\n", declaration(frame, variable, bits));
    return bits;
}

const char *declaring(struct frame *frame, struct variable *variable)
{
    return declaration(frame, variable, bits_of(frame, variable));
}

void shade_variable(struct frame *frame, struct text *steps, const char *origin,
                    struct variable *variable)
{
    if (variable->taint)
        add_step(steps, "@GIVE_OWN(%s, %s)", origin, bits_of(frame, variable));
    else if (watched_among(frame->twin->program, variable->target & ~CLSAN_PRIVATE_REGIONS))
        add_step(steps, "$shade($here, %s, %d)", origin, variable->spot);
}

/* A variable in shared memory has an origin that needs no address. */
static const char *origin_of_variable(struct frame *frame, struct variable *variable)
{
    bool is_new;
    const char *origin = code("&%s", lasting(frame, code("shadows %d", variable->number),
                                             code("struct $origin"), "", &is_new));
    if (is_new)
        add_code(&frame->prologue, "$set(%s, 0, 0, 1, %u);\n$shade($here, %s, %d);\n", origin,
                 object_number(frame->twin, frame->unit, variable->uses.items[0]), origin,
                 variable->spot);
    return origin;
}

static long long bytes_of(const struct touch *touch)
{
    return touch->type->size * touch->count;
}

static uint64_t all_cells(const struct touch *touch)
{
    return touch->count > 1 ? (1UL << touch->count) - 1 : cells_of(touch->type);
}

/* Lanes that stand apart need granules of their own. */
static long long granule_of(const struct touch *touch)
{
    const bool is_whole = !touch->select || touch->select == all_cells(touch);
    const long long unit = is_whole ? bytes_of(touch) : cell_of(touch->type);
    return align_at(align_at(LARGEST_GRANULE, unit), touch->access->align);
}

unsigned watch_site(struct frame *frame, const struct touch *touch)
{
    struct twin *twin = frame->twin;
    const struct access *access = touch->access;
    const uint64_t targets = touch->targets & ~CLSAN_PRIVATE_REGIONS;
    unsigned how = touch->how;
    if (!targets)
        return how;
    if (how == (CLSAN_PLAIN | CLSAN_LOADS) &&
        is_like_atomic_load(twin->program, frame->function, access->node, targets))
        how = CLSAN_LOADS | CLSAN_SEEDS;
    const bool is_whole =
        (!touch->select || touch->select == all_cells(touch)) && bytes_of(touch) == access->extent;
    const bool is_placed = add_touch(&twin->proofs, frame->function, access->node, access->reach,
                                     access->extent, access->mode, is_whole);
    for (int i = 0; i < CLSAN_REGIONS; i++) {
        struct target_facts *facts = &twin->targets[i];
        if (!(targets >> i & 1))
            continue;
        facts->mode |= access->mode;
        facts->kinds |= touch->how & CLSAN_KIND;
        facts->wild |= is_placed ? 0 : access->mode;
        facts->carries |= touch->taint;
        facts->granule = align_at(granule_of(touch), facts->granule);
        facts->element =
            access->element->size > facts->element ? access->element->size : facts->element;
    }
    const size_t number = json_array_size(twin->watched);
    if (number >= CLSAN_MOST_WATCHED)
        give_up("it has more than %u accesses to shared memory", CLSAN_MOST_WATCHED);
    json_t *facts = access_facts(access);
    json_object_set_new(facts, "how", json_integer(how));
    json_array_append_new(twin->watched,
                          json_integer(add_site(twin, frame->unit, access->node, facts)));
    return how | (unsigned)number << CLSAN_HOW_BITS;
}

const char *touching(struct frame *frame, const struct touch *touch)
{
    struct variable *variable = touch->variable;
    const bool fills_fourth_lane =
        touch->how & CLSAN_CHANGES && !touch->select && touch->type->kind == TYPE_VECTOR;
    const uint64_t select =
        touch->select ? touch->select
                      : all_cells(touch) | (fills_fourth_lane && touch->type->length == 3 ? 8 : 0);
    const char *shape =
        code("%s, %lld, %lld, %#lxul, %s", touch->skip ? touch->skip : "0", bytes_of(touch),
             cell_of(touch->type), select, touch->mark ? touch->mark : "0");
    if (variable && variable->taint)
        return code("@IF_UNSET(%#lxul, $touch_own(%s, %lld, %u, %s + %s))", variable->taint,
                    bits_of(frame, variable), grain_in(frame, variable), touch->how, touch->offset,
                    shape);
    if (!touch->access)
        return "0";
    const struct pointer pointer = touch->access->pointer;
    const unsigned how = watch_site(frame, touch);
    const char *text = code(
        "@TOUCH(%s, %#lxul, %u, %s + %s, %s)",
        variable ? origin_of_variable(frame, variable) : pointer.origin, touch->targets, how,
        variable ? touch->offset : code("@OFFSET(%s, @ADDRESS(%s))", pointer.origin, pointer.text),
        shape, touch->digest ? touch->digest : "0");
    return how & CLSAN_SEEDS && is_polling(frame->twin->program, touch->access->node, frame->unit)
               ? code("(@WATCHER(has_acquired = 1), %s)", text)
               : text;
}

const char *marking(struct frame *frame, struct variable *variable, const char *mark)
{
    return touching(frame, &(struct touch){.variable = variable,
                                           .offset = "0",
                                           .how = CLSAN_KIND,
                                           .type = variable->type,
                                           .count = 1,
                                           .mark = mark});
}

const char *digest_of(const struct type *type, const char *value)
{
    return code("$digest%s(%s, sizeof(%s), %#lxul)", type->kind == TYPE_RECORD ? "_struct" : "",
                as_bytes(SPACE_PRIVATE, code("&%s", value)), value, member_bytes(type));
}
