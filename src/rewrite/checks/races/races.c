/* Data races. A race shadow has few bits for a site, so the sites here are numbered among
 * themselves, and no other may be made between them. */
#include "rewrite/analysis/acquire.h"
#include "rewrite/analysis/hand_offs.h"
#include "rewrite/checks/passes.h"
#include "rewrite/checks/shadows/shadows.h"

#define RACE .kind = "data-race", .group = GROUP_RACE, .wording = "race"
#define UNORDERED "with no order between them"

static const struct fault_message messages[] = {
    {RACE, .key = "12", .severity = SEVERITY_ERROR, .text = UNORDERED},
    {RACE, .key = "13", .severity = SEVERITY_NOTE, .text = "with the same value",
     .hint = "both store the same value, which works on known devices; one writer, or an atomic, "
             "makes it certain"},
    {RACE, .key = "14", .severity = SEVERITY_NOTE, .text = UNORDERED,
     .hint = "the loop round the read makes up for a stale value; an atomic read makes it certain"},
    {RACE, .key = "15", .severity = SEVERITY_NOTE, .text = UNORDERED,
     .hint = "the kernel's atomics and fences may order the two, which clsan cannot follow; check "
             "that they do"},
};

static struct ir *digest_of(struct ir *value)
{
    const struct type *type = value->type;
    struct ir *steps = ir_steps(),
              *copy = value->kind == IR_VARIABLE ? value : keep(steps, type, value);
    return ir_then(steps,
                   ir_helper(type->kind == TYPE_RECORD ? "clsan_digest_struct" : "clsan_digest",
                             ir_bytes(SPACE_PRIVATE, ir_prefix("&", copy)), ir_sizeof(copy),
                             member_bytes(type)));
}

/* Such atomics need a race shadow even where they are all that touches it. */
static unsigned narrowing(struct twin *twin, uint64_t regions)
{
    regions &= twin->program->regions[SPACE_GLOBAL];
    for (int i = 0; i < CLSAN_REGIONS; i++)
        twin->manifest.facts.regions[i].kinds |= regions >> i & 1 ? CLSAN_PLAIN : 0;
    return regions ? CLSAN_NARROW : 0;
}

static void add_race_site(struct body *body, const struct access *access)
{
    const struct program *program = body->twin->program;
    const uint64_t regions = access->regions & ~CLSAN_PRIVATE_REGIONS;
    struct touch *touch = access->touch;
    struct site facts = site_of_access(access);
    facts.stride = innermost(access->element)->size; /* an array that is named is its own element */
    const bool is_plain_load = touch->how == (CLSAN_PLAIN | CLSAN_LOADS);
    facts.detail = is_plain_load && is_like_atomic_load(program, access->node, regions)
                       ? CLSAN_LOADS | CLSAN_SEEDS
                       : touch->how;
    facts.detail |= may_await(access->node) ? CLSAN_AWAITS : 0;
    if (access->atomic && has_narrow_scope(access->node))
        facts.detail |= narrowing(body->twin, regions);
    const unsigned how = facts.detail;
    facts.detail |= may_be_awaited(access->node) ? CLSAN_AWAITED : 0;
    const unsigned number = body->twin->manifest.facts.race_site_count++;
    if (number >= CLSAN_MOST_RACE_SITES)
        give_up("it has more than %u accesses to shared memory", CLSAN_MOST_RACE_SITES);
    add_site(body->twin, access->node, messages, COUNT_OF(messages), facts);
    touch->how_and_site->operands[0] = ir_int(how | number << CLSAN_HOW_BITS);
    if (touch->stored)
        touch->digest->operands[0] = digest_of(touch->stored);
    if (is_plain_load && is_polling(program, access->node))
        touch->call->operands[0] =
            ir_sequence(ir_device("CLSAN_ACQUIRE"), touch->call->operands[0]);
}

static struct ir *visit(struct body *body, struct ir *ir)
{
    const struct access *access = is_marker(ir, ROLE_ACCESS) ? ir->details : NULL;
    for (const struct access *side = access; side && side->touch; side = side->second)
        if (side->regions & ~CLSAN_PRIVATE_REGIONS && !(side->variable && side->variable->taint))
            add_race_site(body, side);
    if (access && access->touch && may_acquire(body->twin->program, access->node))
        ir_add(access->touch->after, ir_device("CLSAN_ACQUIRE"));
    return ir;
}

static void begin_launch(struct body *body)
{
    struct ir *has_any = ir_name(RACE_SHADOWS_MACRO), *state = ir_device("clsan_own_race_state");
    ir_add(body->declarations,
           ir_only_if(has_any, declared(device_type("clsan_race_state"), state->text)));
    ir_add(
        body->start,
        ir_only_if(has_any, ir_helper("clsan_begin_races", ir_here(), ir_prefix("&", state),
                                      ir_device("clsan_race_shadow"),
                                      ir_prefix("&", ir_member(ir_device("clsan_plan"), "head")))));
}

static void begin(struct twin *twin)
{
    twin->manifest.facts.first_race_site = (uint32_t)twin->manifest.sites.count;
    define_macro(twin, "CLSAN_FIRST_RACE_SITE", ir_int(twin->manifest.facts.first_race_site));
}

const struct pass races_pass = {WITH_SHADOWS, begin, begin_launch, .visit = visit};
