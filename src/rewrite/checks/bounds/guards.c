#include "rewrite/checks/bounds/guards.h"

#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/checks/bounds/grains.h"
#include "rewrite/checks/bounds/pending.h"
#include "rewrite/checks/compact.h"

#define BOUNDS_ERROR .severity = SEVERITY_ERROR, .group = GROUP_BOUNDS

static const struct fault_message of_pointer[] = {
    {"out-of-bounds", "0", "outside", BOUNDS_ERROR},
    {"misaligned", "1", "misaligned", BOUNDS_ERROR},
    {"access-flags", "2", "forbidden", BOUNDS_ERROR},
    {.kind = "unchecked",
     .group = GROUP_BOUNDS,
     .text = "follows a pointer into memory whose size clsan does not know"},
};

static const struct fault_message of_index[] = {{"out-of-bounds", "0", "index", BOUNDS_ERROR}};

struct ir *site_for(struct body *body, const struct access *access)
{
    return ir_int(add_site(body->twin, access->node, of_pointer, COUNT_OF(of_pointer),
                           site_of_access(access)));
}

static struct ir *shape_of(const struct access *access)
{
    return ir_helper("CLSAN_SHAPE", access->mode, access->align, access->place.front,
                     access->place.back);
}

struct ir *allows(struct body *body, const struct access *access)
{
    return ir_helper("clsan_allows", ir_here(), access->pointer.provenance, site_for(body, access),
                     shape_of(access), ir_address(access->pointer.value), access->size);
}

static struct ir *is_needless(struct body *body, int claim)
{
    body->twin->manifest.facts.has_unclaimed_checks |= claim == NO_CLAIM;
    return ir_binary(ir_name(IN_BOUNDS_MACRO), "|", ir_proved(claim));
}

/* The claim about an lvalue is about the whole of its root. */
static int claim_for(struct body *body, const struct access *access)
{
    const long long align = access->call ? access->align : access->element->align;
    return access->kind == ACCESS_RESULT ? NO_CLAIM
                                         : claim_inside(&body->twin->proofs, access->reach,
                                                        access->extent, align, access->mode);
}

struct ir *allows_if_needed(struct body *body, const struct access *access)
{
    return ir_binary(is_needless(body, claim_for(body, access)), "||", allows(body, access));
}

struct ir *has_indices_inside(struct body *body, const struct access *access)
{
    struct ir *all = NULL;
    LIST_EACH (const struct subscript, subscript, access->place.subscripts) {
        const long long length = subscript->array->type->length;
        struct ir *site =
            ir_int(ADD_SITE(body, access->node, of_index, .mode = access->mode,
                            .bytes = access->node->type->size, .type = subscript->node->type->shown,
                            .operand = shown_text(subscript->array), .detail = access->space));
        struct ir *pending = pending_for(body, access->node, site, ir_int(length), NULL);
        struct ir *test =
            pending ? ir_helper("CLSAN_IN_ARRAY_IN_LOOP", pending, site, subscript->index, length)
                    : ir_helper("clsan_in_array", ir_here(), site, subscript->index, length);
        const int claim = claim_index(&body->twin->proofs, subscript->node->children[1], length);
        all = ir_and(all, ir_binary(is_needless(body, claim), "||", test));
    }
    return all;
}

/* A condition that says whether the access to an lvalue is regular; or NULL if no launch can make
 * it so. */
static const char *is_regular(struct twin *twin, const struct access *access)
{
    const long long bytes = access->bytes;
    if (access->may_be_lost || access->align < bytes || bytes & (bytes - 1))
        return NULL;
    struct node *pointer = access->place.root->children[0];
    if (grain_for(twin, pointer) < bytes)
        return NULL;
    const uint64_t regions = regions_of(twin->program, pointer);
    for (uint64_t rest = regions; rest; rest &= rest - 1) {
        struct region_use *use = &twin->manifest.facts.regions[__builtin_ctzll(rest)];
        use->regular_sizes |= (uint32_t)bytes;
        use->regular_mode |= access->mode;
    }
    return arena_format("!(" IRREGULAR_MACRO " & %s)", ir_bits(regions)->text);
}

static struct ir *is_in_object(struct body *body, const struct access *access, struct ir *site)
{
    struct ir *provenance = access->pointer.provenance,
              *address = ir_address(access->pointer.value);
    struct ir *pending =
        pending_for(body, access->node, site, ir_arrow(provenance, "size"), provenance);
    return pending ? ir_helper("CLSAN_IN_OBJECT_IN_LOOP", pending, site, provenance, address)
                   : ir_helper("clsan_in_object", ir_here(), site, provenance, address);
}

/* That is so for an aligned number or vector. A trace needs the load as it was written, and a
 * volatile one may be a poll, which the check of races must see. */
static bool can_call_load(const struct body *body, const struct access *access)
{
    const struct type *type = access->place.object_type;
    return access->kind == ACCESS_LOAD && is_arithmetic(type) && !type->plain->is_enum &&
           !type->is_volatile && !access->node->type->is_volatile &&
           access->align == access->bytes && !(body->twin->program->checks & REWRITE_TRACES);
}

/* A call that both checks and makes a load. */
static struct ir *called_load(struct body *body, const struct access *access, struct ir *site)
{
    const struct type *type = access->place.object_type;
    const char *space = space_word(access->space);
    const char *name = name_for_type(arena_format("clsan_load_%s", space), type);
    const struct type *pointer = pointer_into(access->space, type->plain);
    enable_type(body->twin, type);
    INSTANTIATE(body->twin, "CLSAN_LOAD", name, ir_type(type->plain), ir_type(pointer),
                ir_type(pointer_into(access->space, named_type("uchar"))),
                ir_device(arena_format("clsan_read_%s", space)));
    struct ir *steps = ir_steps();
    struct ir *loaded = keep(steps, type,
                             ir_helper(name, ir_here(), access->pointer.provenance, site,
                                       shape_of(access), ir_cast(pointer, access->pointer.value)));
    return ir_then(steps, lanes_in(&access->place, loaded));
}

/* The cheapest that the variant allows. A load's function knows of no shadows. */
static const char *form_for(struct twin *twin, const struct access *access, const char *is_regular,
                            bool has_call, bool is_compact)
{
    const char *regions = ir_bits(access->regions)->text;
    const char *has_no_shadows =
        arena_format("!((" RACE_SHADOWS_MACRO " | " INIT_SHADOWS_MACRO ") & %s)", regions);
    const struct alternative forms[] = {
        {IN_BOUNDS_MACRO, " __CLSAN_UNGUARDED"},
        {is_compact ? arena_format(COMPACT_MACRO " && %s", has_no_shadows) : "0",
         " __CLSAN_AS_CALL"},
        {is_regular ? is_regular : "0", " __CLSAN_AS_REGULAR"},
        {has_call ? has_no_shadows : "0", " __CLSAN_OR_CALL"},
        {arena_format("__CLSAN_ON_GPU && !((" RACE_SHADOWS_MACRO
                      " | __CLSAN_BUFFER_INIT_SHADOWS) & __CLSAN_GLOBAL_REGIONS & %s)",
                      regions),
         " __CLSAN_WRITTEN_TWICE"},
        {NULL, " __CLSAN_BY_VERDICT"}};
    return choose_macro(twin, forms);
}

struct ir *guarded_by_pointer(struct body *body, const struct access *access,
                              struct outcomes outcomes)
{
    struct twin *twin = body->twin;
    const bool has_call = can_call_load(body, access);
    struct site facts = site_of_access(access);
    facts.can_be_compact =
        has_call && access->space != SPACE_PRIVATE && may_be_compact(body, access->node);
    facts.claim = claim_for(body, access);
    twin->manifest.facts.has_unclaimed_checks |= facts.claim == NO_CLAIM;
    struct ir *site = ir_int(add_site(twin, access->node, of_pointer, COUNT_OF(of_pointer), facts));
    const char *regular = outcomes.nothing ? is_regular(twin, access) : NULL;
    const char *form = form_for(twin, access, regular, has_call, facts.can_be_compact);
    return ir_helper(arena_format("CLSAN_UNLESS(%s, %s)", ir_proved(facts.claim)->text, form),
                     access->pointer.provenance, site, shape_of(access),
                     ir_address(access->pointer.value), access->size, outcomes.right,
                     regular ? is_in_object(body, access, site) : ir_int(0),
                     regular ? outcomes.nothing : ir_int(0), outcomes.partial,
                     has_call ? called_load(body, access, site) : ir_int(0));
}
