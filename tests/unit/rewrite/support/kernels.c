#include "kernels.h"

#include "rewrite/emit/units.h"
#include "rewrite/front/parse.h"
#include "rewrite/lower/lower.h"
#include "rewrite/preprocess/preprocess.h"
#include "solver/verdicts.h"

#include <stdlib.h>

const char *more_macros = "";

static struct span span_from(const char *string)
{
    return (struct span){string, strlen(string)};
}

static struct span unit_of(const char *source)
{
    const char *const fields[ORDER_FIELDS] = {"", "/", "", "64", source, ""};
    struct text order = {0};
    struct span unit;
    for (size_t i = 0; i < ORDER_FIELDS; i++)
        fields_add_string(&order, fields[i]);
    if (!try_preprocess(
            span_from(arena_format("__OPENCL_C_VERSION__=200\ncl_khr_fp64=1\n__clang__=1\n%s",
                                   more_macros)),
            arena_keep(&order), span_from(""), &unit))
        fail_msg("%s", unit.bytes);
    return unit;
}

struct program *program_of(const char *source, unsigned checks)
{
    struct text units = {0};
    fields_add(&units, unit_of(source));
    return program_open(arena_keep(&units), arena_format("k %u", checks));
}

const char *questions_of(const char *source)
{
    struct text units = {0}, reply = {0}, text = {0};
    fields_add(&units, unit_of(source));
    write_questions(arena_keep(&units), "k 0", &reply);
    for (struct span list = field_at(arena_keep(&reply), 0), one; fields_take(&list, &one);)
        text_format(&text, "%s%s", text.length ? "|" : "", strrchr(one.bytes, '?') + 1);
    return arena_keep(&text).bytes;
}

struct node *node_at(const struct program *program, const char *text, int nth)
{
    LIST_EACH (const struct function, function, program->reached) {
        LIST_EACH (struct node, node, function->nodes) {
            const bool is_outermost = !node->parent || node->parent->first != node->first ||
                                      node->parent->last != node->last;
            if (is_outermost && strcmp(shown_text(node), text) == 0 && !nth--)
                return node;
        }
    }
    fail_msg("no node is `%s`", text);
    abort();
}

struct variable *variable_named(const struct program *program, const char *name)
{
    LIST_EACH (struct variable, variable, program->variables)
        if (strcmp(variable->name, name) == 0)
            return variable;
    fail_msg("no variable is `%s`", name);
    abort();
}

static void assert_accepted(const struct made *twin, const char *shadows)
{
    struct text source = {0};
    for (size_t i = 0; i < twin->manifest.problem.claim_count; i++)
        text_format(&source, "#define " PROVED_MACRO "%zu 0\n", i);
    text_format(&source, "#define " IRREGULAR_MACRO " %s\n#define " COMPACT_MACRO " 0\n", shadows);
    text_format(&source,
                "#define " IN_BOUNDS_MACRO " 0\n#define " RACE_SHADOWS_MACRO
                " %s\n#define " INIT_SHADOWS_MACRO " %s\n%s",
                shadows, shadows, twin->source);
    struct unit *unit = unit_open(unit_of(arena_keep(&source).bytes));
    unit_parse(unit, *more_macros);
    const struct list diagnostics = unit_diagnostics(unit);
    LIST_EACH (const struct diagnostic, diagnostic, diagnostics)
        if (diagnostic->is_error)
            fail_msg("%s, in the twin:\n%s", diagnostic->message, twin->code);
}

struct made twin_of(const char *source, unsigned checks)
{
    struct made made = {.program = program_of(source, checks)};
    struct twin *twin = lower_program(made.program);
    struct text reply = {0};
    run_passes(twin);
    write_twin(twin, &reply);
    assert_true(manifest_read(&made.manifest, arena_keep(&reply)));
    made.source = field_at(made.manifest.texts, 0).bytes;
    made.code = print_unit(twin, made.program->units.items[0]).bytes;
    assert_accepted(&made, "0");
    if (checks & WITH_SHADOWS)
        assert_accepted(&made, "~0ul");
    return made;
}

static int by_order(const void *left, const void *right)
{
    const struct site *a = *(const struct site *const *)left,
                      *b = *(const struct site *const *)right;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order) : (a > b) - (a < b);
}

static struct list sites_with(const struct manifest *manifest, const char *kind)
{
    struct list sites = {0};
    for (size_t i = 0; i < manifest->sites.count; i++) {
        const struct site *site = &manifest->sites.rows[i];
        if (site->message_count && strcmp(manifest->messages.rows[site->messages].kind, kind) == 0)
            list_add(&sites, site);
    }
    if (sites.count)
        qsort((void *)sites.items, sites.count, sizeof *sites.items, by_order);
    return sites;
}

const char *sites_of(const struct made *twin, const char *kind)
{
    const struct list sites = sites_with(&twin->manifest, kind);
    struct text text = {0};
    LIST_EACH (const struct site, site, sites)
        text_format(&text, "%s%s", site_index ? "|" : "", site->place.marked);
    return arena_keep(&text).bytes;
}

const struct site *first_site(const struct made *twin, const char *kind)
{
    const struct list sites = sites_with(&twin->manifest, kind);
    assert_true(sites.count);
    return sites.items ? sites.items[0] : NULL;
}

int count_in(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

struct solved solve(const struct made *twin, size_t items, const uint64_t arguments[4])
{
    const struct manifest *manifest = &twin->manifest;
    const struct range range = {1, {0}, {items, 1, 1}, {4, 1, 1}};
    struct given given[4] = {0};
    struct solved solved = {0};
    assert_true(manifest->parameters.count <= COUNT_OF(given) &&
                manifest->problem.claim_count < sizeof solved.proved);
    for (size_t i = 0; i < manifest->parameters.count; i++) {
        const struct parameter *parameter = &manifest->parameters.rows[i];
        given[i] =
            (struct given){.size = arguments[i],
                           .width = (uint32_t)parameter->size,
                           .memory = parameter->kind == PARAMETER_POINTER ? (uint32_t)i + 1 : 0,
                           .wild = manifest->facts.regions[i].wild};
        memcpy(given[i].bytes, &arguments[i], sizeof arguments[i]);
    }
    const struct instance instance = {&manifest->problem, &range, given,
                                      manifest->parameters.count};
    struct solver *solver = solver_new(&instance);
    prove(&manifest->problem, solver, solved.proved);
    find_footprints(&instance, solver, solved.footprints);
    solver_free(solver);
    return solved;
}
