#include "rewrite/checks/bounds/guards.h"

#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/analysis/pointers.h"
#include "rewrite/analysis/repetition.h"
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

/* `int` or `uint`, if that has all the values of an element's index; else `long`. */
static const struct type *index_type_of(const struct node *element)
{
    const struct type *type = element->children[element->count - 1]->type;
    if (type->kind != TYPE_INTEGER || type->plain->is_enum || type->size > 4)
        return &long_type;
    return type->is_signed ? &int_type : &uint_type;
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

static int noted(struct body *body, int claim)
{
    body->twin->manifest.facts.has_unclaimed_checks |= claim == NO_CLAIM;
    return claim;
}

static struct ir *is_needless(int claim)
{
    return ir_binary(ir_name(IN_BOUNDS_MACRO), "|", ir_proved(claim));
}

static const char *has_no_shadows(const struct access *access)
{
    return arena_format("!((" RACE_SHADOWS_MACRO " | " INIT_SHADOWS_MACRO ") & %s)",
                        ir_bits(access->regions)->text);
}

/* The claim about an lvalue is about the whole of its root. Where it holds, only shadows and traces
 * need the object of a pointer whose provenance is lost. */
static int claim_for(struct body *body, const struct access *access)
{
    const long long align = access->call ? access->align : access->element->align;
    const int claim =
        access->kind == ACCESS_RESULT
            ? NO_CLAIM
            : claim_inside(&body->twin->proofs, access->reach, access->extent, align, access->mode);
    if (access->skips_search && !(body->twin->program->checks & REWRITE_TRACES))
        access->skips_search->operands[0] =
            ir_binary(is_needless(claim), "&&", ir_name(has_no_shadows(access)));
    return noted(body, claim);
}

struct ir *allows_if_needed(struct body *body, const struct access *access)
{
    return ir_binary(is_needless(claim_for(body, access)), "||", allows(body, access));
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
        struct ir *test = pending_in_loops(
            body, access->node,
            (struct test){ir_helper("clsan_in_array", ir_here(), site, subscript->index, length),
                          ir_binary(ir_cast(&ulong_type, subscript->index), "<", length), site,
                          subscript->index, index_type_of(subscript->node), .stride = 1,
                          .length = length});
        const int claim = claim_index(&body->twin->proofs, subscript->node->children[1], length);
        all = ir_and(all, ir_binary(is_needless(noted(body, claim)), "||", test));
    }
    return all;
}

/* A condition that says whether the access to an lvalue or an atomic is regular; or NULL if no
 * launch can make it so. */
static const char *is_regular(struct twin *twin, const struct access *access)
{
    const long long bytes = access->bytes;
    if (access->may_be_lost || access->align < bytes || bytes & (bytes - 1))
        return NULL;
    struct node *pointer = (access->atomic ? access->node : access->place.root)->children[0];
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

/* Whether an access is `argument[index]` in a loop, with an index of 32 bits. To compare that takes
 * a GPU a third of the instructions that an offset does, and half the registers. */
static bool has_short_index(const struct access *access)
{
    const struct place *place = &access->place;
    return place->index && place->object == place->whole &&
           index_type_of(place->root) != &long_type && may_be_in_loop(access->node) &&
           !pointer_facts_of(place->root->children[0]).may_have_moved;
}

static struct ir *is_in_object(struct body *body, const struct access *access, struct ir *site)
{
    struct ir *provenance = access->pointer.provenance,
              *address = ir_address(access->pointer.value);
    struct test test = {.site = site,
                        .provenance = provenance,
                        .has_one_object = has_one_object(&body->twin->proofs, access->reach)};
    if (has_short_index(access)) {
        test.type = index_type_of(access->place.root);
        test.index = ir_cast(test.type, access->place.index);
        test.stride = access->bytes;
        test.passes = ir_helper("clsan_is_element", provenance, test.index, test.stride);
        test.at_once =
            ir_helper("clsan_in_elements", ir_here(), site, provenance, test.index, test.stride);
    } else {
        test.type = &long_type;
        test.index = ir_binary(address, "-", ir_arrow(provenance, "base"));
        test.stride = 1;
        test.passes = ir_binary(test.index, "<", ir_arrow(provenance, "size"));
        test.at_once = ir_helper("clsan_in_object", ir_here(), site, provenance, address);
    }
    return pending_in_loops(body, access->node, test);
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
    const struct alternative forms[] = {
        {IN_BOUNDS_MACRO, " __CLSAN_UNGUARDED"},
        {is_compact ? arena_format(COMPACT_MACRO " && %s", has_no_shadows(access)) : "0",
         " __CLSAN_AS_CALL"},
        {is_regular ? is_regular : "0", " __CLSAN_AS_REGULAR"},
        {has_call ? has_no_shadows(access) : "0", " __CLSAN_OR_CALL"},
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
