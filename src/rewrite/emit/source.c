#include "rewrite/emit/source.h"

#include "base/json.h"
#include "device/records.h"
#include "finding/kinds.h"
#include "protocol/rewriting.h"
#include "rewrite/analysis/handover.h"
#include "rewrite/analysis/provenance.h"
#include "rewrite/analysis/taint.h"
#include "rewrite/analysis/uniform.h"
#include "rewrite/emit/code.h"
#include "rewrite/emit/functions.h"
#include "rewrite/emit/headers.h"
#include "rewrite/emit/lockstep.h"

#include <string.h>

/* The files of src/device, end to end. */
extern const char device_code[];

/* The index of the token that ends a prototype: its `;`, or a `,` before another declarator. */
static int end_of_prototype(const struct declaration *declaration)
{
    const struct tokens tokens = declaration->unit->tokens;
    int end = declaration->close;
    while (end < tokens.count && (tokens.at[end].depth > 0 || !token_in(&tokens.at[end], "; ,")))
        end++;
    return end;
}

static void write_one(struct twin *twin, const struct declaration *declaration, bool is_launched,
                      struct text *out)
{
    const struct token *tokens = declaration->unit->tokens.at;
    const int end = declaration->body ? declaration->body : end_of_prototype(declaration);
    text_add(out, is_launched ? entry_head(twin, declaration) : helper_head(twin, declaration));
    text_add(out, "\n");
    for (int i = declaration->close + 1; i < end; i++)
        if (is_launched || (!declaration->function->definition->is_kernel &&
                            !token_in(&tokens[i], "const __const __const__ pure __pure__")))
            copy_tokens(declaration->unit, i, i + 1, out);
    if (declaration->body)
        emit_body(twin, declaration->function, is_launched, out);
    text_add(out, declaration->body ? "\n" : ";\n");
}

/* Extension pragmas hold to the end of the file, even from inside a body that is left out. */
static void write_unreached(const struct declaration *declaration, struct text *out)
{
    const struct unit *unit = declaration->unit;
    if (!declaration->is_kernel) {
        copy_tokens(unit, declaration->first, declaration->body, out);
        text_add(out, ";\n");
    }
    for (int i = declaration->body; i < declaration->last; i++) {
        const struct token *token = &unit->tokens.at[i];
        const struct tokens words =
            token->kind == TOKEN_DIRECTIVE ? directive_tokens(token) : (struct tokens){0};
        if (words.count > 2 && token_is(&words.at[2], "EXTENSION"))
            text_format(out, "\n%s\n", token_string(token));
    }
}

static struct span unrolled_on_gpu(struct span source)
{
    const struct tokens tokens = tokenize(source);
    struct text text = {0};
    const char *done = source.bytes;
    for (const struct token *token = tokens.at; token->kind != TOKEN_END; token++) {
        const struct tokens words =
            token->kind == TOKEN_DIRECTIVE ? directive_tokens(token) : (struct tokens){0};
        if (words.count < 2 || !token_is(&words.at[1], "unroll"))
            continue;
        text_add_bytes(&text, done, (size_t)(token->bytes - done));
        add_code(&text, "\n#if @ON_GPU\n%s\n#endif\n", token_string(token));
        done = token->bytes + token->length;
    }
    text_add(&text, done);
    return arena_keep(&text);
}

static struct span checked_text(struct twin *twin, const struct unit *unit)
{
    struct text text = {0};
    int next = 0;
    LIST_EACH (const struct declaration, declaration, unit->declarations) {
        const struct function *function = declaration->function;
        const bool is_reached = function && function->body;
        if (!is_reached && !declaration->body)
            continue;
        const int last = declaration->body ? declaration->last : end_of_prototype(declaration);
        if (declaration->first < next || token_is(&unit->tokens.at[last], ","))
            give_up("`%s` is declared together with another name",
                    token_string(&unit->tokens.at[declaration->name]));
        copy_tokens(unit, next, declaration->first, &text);
        if (!is_reached)
            write_unreached(declaration, &text);
        if (is_reached && function->calls.count)
            write_one(twin, declaration, false, &text);
        if (is_reached && function->is_entry)
            write_one(twin, declaration, true, &text);
        next = last + 1;
    }
    copy_tokens(unit, next, unit->tokens.count, &text);
    return twin->is_heavy ? unrolled_on_gpu(arena_keep(&text)) : arena_keep(&text);
}

static uint64_t buffer_targets(const struct program *program)
{
    return (program->targets[SPACE_GLOBAL] | program->targets[SPACE_CONSTANT]) &
           ((1UL << CLSAN_REGION_FIRST_VARIABLE) - 1);
}

/* The twin refuses to build if the driver defines a name that the preprocessing took as undefined.
 */
static void write_prelude(const struct twin *twin, const struct unit *unit, struct text *out)
{
    for (struct span names = field_at(unit->stored, UNIT_ASSUMED), name;
         fields_take(&names, &name);)
        text_format(out, "#ifdef %s\n#error the driver defines %s\n#endif\n", name.bytes,
                    name.bytes);
    const struct program *program = twin->program;
    add_code(out,
             "#define @LOCAL_TARGETS %#lxul\n#define @GLOBAL_TARGETS %#lxul\n#define "
             "@BUFFER_TARGETS %#lxul\n",
             program->targets[SPACE_LOCAL],
             program->targets[SPACE_GLOBAL] | program->targets[SPACE_CONSTANT],
             buffer_targets(program));
    add_code(
        out,
        "#define @ESCAPED_GRAIN %lld\n#define @SHARES_ACQUIRES %d\n#define @SUB_GROUP_SIZE %s\n",
        program->escaped_grain, hands_over(program),
        twin->has_sub_groups ? "get_max_sub_group_size()" : "0");
    add_code(out, "#define @KNOWN_COUNT %u\n%s%s", twin->known_count + !twin->known_count,
             device_code, text_string(&twin->helpers));
}

static json_t *arguments_of(const struct function *kernel)
{
    json_t *arguments = json_array();
    LIST_EACH (const struct variable, parameter, kernel->parameters) {
        const struct type *type = parameter->type;
        const char *kind = type->kind == TYPE_IMAGE ? "image" : "value";
        kind = type->kind == TYPE_SAMPLER ? "sampler" : kind;
        kind = type->kind == TYPE_POINTER ? "pointer" : kind;
        const enum space space = type->kind == TYPE_POINTER ? type->element->space : SPACE_PRIVATE;
        const char *shown =
            type->kind == TYPE_POINTER
                ? arena_format("%s %s *", space_name(space) + strlen("__"), type->element->shown)
                : arena_format("%s ", type->shown);
        /* Pipes and device-side queues are values to the twin, and handles to the host. */
        const bool has_size = type->kind != TYPE_OTHER && !is_tracked(type);
        json_array_append_new(arguments,
                              json_pack("{so sI so ss ss}", "type", json_textf("%s", shown), "size",
                                        has_size ? type->size : 0, "name",
                                        json_textf("%s", parameter->name), "kind", kind, "space",
                                        space_name(space) + strlen("__")));
    }
    return arguments;
}

static void add_shadow_facts(const struct twin *twin, json_t *manifest)
{
    json_t *targets = json_array(), *spots = json_array();
    for (int i = 0; i < CLSAN_REGIONS; i++) {
        const struct target_facts *facts = &twin->targets[i];
        json_array_append_new(targets,
                              json_pack("{si si si sI sI sI sb}", "mode", facts->mode, "wild",
                                        facts->wild, "kinds", facts->kinds, "granule",
                                        facts->granule, "element", facts->element, "carries",
                                        (json_int_t)facts->carries, "opaque", facts->is_opaque));
    }
    LIST_EACH (const struct variable, variable, twin->program->shared)
        json_array_append_new(spots, json_pack("{sI si sb}", "size", variable->type->size, "target",
                                               __builtin_ctzl(variable->target), "local",
                                               variable->type->space == SPACE_LOCAL));
    json_object_update_new(manifest, json_pack("{sI so so so so sb sb sb}", "buffers",
                                               (json_int_t)buffer_targets(twin->program), "targets",
                                               targets, "spots", spots, "watched", twin->watched,
                                               "barriers", twin->barriers, "sub_groups",
                                               twin->has_sub_groups, "copies", twin->has_copies,
                                               "escapes", twin->program->escaped_grain != 0));
}

void write_twin(struct program *program, struct text *reply)
{
    struct twin twin = {.program = program,
                        .variables = json_array(),
                        .parts = json_array(),
                        .gaps = json_array(),
                        .watched = json_array(),
                        .barriers = json_array(),
                        .first_variable = CLSAN_FIRST_ARGUMENT};
    json_t *kernels = json_object();
    long long words = 0;
    LIST_EACH (const struct function, function, program->reached) {
        if (!function->is_entry)
            continue;
        json_object_set_new(kernels, function->name, arguments_of(function));
        twin.is_heavy |= is_heavy(function);
        const long long own = private_words(function);
        words = own > words ? own : words;
        if (CLSAN_FIRST_ARGUMENT + function->parameters.count > twin.first_variable)
            twin.first_variable = CLSAN_FIRST_ARGUMENT + (unsigned)function->parameters.count;
    }
    find_provenance(program);
    find_taints(program);
    find_handovers(program);
    if (program->checks & (GROUP_SYNC | REWRITE_STOPPABLE))
        find_uniformity(program);
    twin.has_lockstep = settle_lockstep(&twin);
    twin.proofs.is_off = program->shares_variables;

    struct list bodies = {0};
    struct text texts = {0}, manifest = {0};
    LIST_EACH (const struct unit, unit, program->units)
        list_add(&bodies, checked_text(&twin, unit).bytes);
    LIST_EACH (const struct unit, unit, program->units) {
        struct text text = {0};
        write_prelude(&twin, unit, &text);
        text_format(&text, "%s\n", (const char *)bodies.items[unit_index]);
        fields_add(&texts, arena_keep(&text));
    }
    json_t *root =
        json_pack("{so si so so so sb sb}", "kernels", kernels, "first_variable",
                  twin.first_variable, "variables", twin.variables, "parts", twin.parts, "gaps",
                  twin.gaps, "shared", program->shares_variables, "searches", twin.searches);
    json_object_set_new(root, "private_words", json_integer(words));
    add_shadow_facts(&twin, root);
    text_add_json(&manifest, root, JSON_COMPACT);
    json_decref(root);
    text_free(&twin.helpers);
    fields_add(reply, arena_keep(&manifest));
    fields_add(reply, arena_keep(&texts));
    fields_add(reply, arena_keep(&twin.sites));
    fields_add(reply, arena_keep(&twin.proofs.terms.list));
    fields_add(reply, arena_keep(&twin.proofs.claims));
    fields_add(reply, arena_keep(&twin.proofs.touches));
    fields_add(reply, arena_keep(&twin.proofs.guards));
}
