#include "rewrite/emit/units.h"

#include "protocol/rewriting.h"
#include "rewrite/analysis/size.h"
#include "rewrite/emit/library.h"
#include "rewrite/emit/print.h"
#include "rewrite/lower/lower.h"

/* The headers of src/device and all the rewriter's .cl files, end to end. */
extern const char device_code[];

/* In nodes, those of calls included. */
enum { SMALL_FUNCTION = 600, HEAVY_KERNEL = 6000 };

/* A function that records faults is neither. */
static const char purity[] = "const __const __const__ pure __pure__";

/* Whether a CPU's driver might take minutes over the twin, inlined and unrolled as its source asks.
 * Those choices are then left to the compiler. */
static bool is_heavy(const struct program *program)
{
    LIST_EACH (const struct function, function, program->reached)
        if (function->is_entry && is_larger_than(function, HEAVY_KERNEL))
            return true;
    return false;
}

/* The checks make a function look too big to inline, and then its provenances live in memory. */
static bool should_inline(const struct function *function)
{
    LIST_EACH (const struct declaration, declaration, function->declarations) {
        const struct token *token = &declaration->unit->tokens.at[declaration->first];
        for (; token->kind != TOKEN_END && !token_in(token, "; {"); token++)
            if (token_in(token, "noinline __noinline__ optnone"))
                return false;
    }
    return function->calls.count == 1 || function->collectives ||
           !is_larger_than(function, SMALL_FUNCTION);
}

/* Intel's vectoriser for CPUs gets some state machines wrong. Its sub-groups are its vectors. */
static bool is_best_not_vectorised(const struct program *program, const struct declaration *kernel)
{
    bool has_machine = false;
    for (int i = kernel->first; i < kernel->body; i++)
        if (token_in(&kernel->unit->tokens.at[i],
                     "intel_reqd_sub_group_size intel_vec_len_hint vec_type_hint"))
            return false;
    LIST_EACH (const struct node, node, program->nodes) {
        if (node->kind == NODE_CALL && !node->function && strstr(node->name, "sub_group"))
            return false;
        has_machine |= node->owner->is_machine;
    }
    return has_machine && program->checks & REWRITE_FOR_CPU;
}

struct output {
    const struct program *program;
    bool is_heavy;
    struct text text;
};

/* A C99 `inline` function that is not inlined does not link. */
static void print_specifiers(struct output *out, const struct declaration *declaration)
{
    const struct token *tokens = declaration->unit->tokens.at;
    bool has_storage = false;
    for (int i = declaration->first; i < declaration->name; i++)
        has_storage |= token_in(&tokens[i], "static extern");
    const bool is_in_every_unit =
        out->program->units.count > 1 && !has_storage && token_is(&tokens[declaration->body], "{");
    for (int i = declaration->first; i < declaration->open; i++) {
        const bool in_attribute = tokens[i].depth > tokens[declaration->first].depth + 1;
        if (i == declaration->name)
            text_add(&out->text, called_name(declaration->function));
        else if (token_in(&tokens[i], "inline __inline __inline__"))
            text_add(&out->text, is_in_every_unit ? "static " : "");
        else if (out->is_heavy && in_attribute &&
                 token_in(&tokens[i], "always_inline __always_inline__"))
            text_format(&out->text, "%s ", device_name("CLSAN_INLINE_ON_GPU"));
        else if (!in_attribute || !token_in(&tokens[i], purity))
            copy_tokens(declaration->unit, i, i + 1, &out->text);
    }
}

/* The index of the token that ends a prototype: its `;`, or a `,` before another declarator. */
static int end_of_prototype(const struct declaration *declaration)
{
    const struct tokens tokens = declaration->unit->tokens;
    int end = declaration->close;
    while (end < tokens.count && (tokens.at[end].depth > 0 || !token_in(&tokens.at[end], "; ,")))
        end++;
    return end;
}

static void print_function(struct output *out, const struct declaration *declaration,
                           struct body *body)
{
    const struct function *function = declaration->function;
    const struct unit *unit = declaration->unit;
    const int end = declaration->body ? declaration->body : end_of_prototype(declaration);
    if (!body->is_launched && declaration->body && should_inline(function))
        text_add(&out->text, "__attribute__((always_inline)) ");
    if (body->is_launched && is_best_not_vectorised(out->program, declaration))
        text_format(&out->text, "%s ", device_name("CLSAN_NOT_VECTORISED"));
    if (body->is_launched)
        copy_tokens(unit, declaration->first, declaration->open, &out->text);
    else if (function->definition->is_kernel)
        text_format(&out->text, "void %s", called_name(function));
    else
        print_specifiers(out, declaration);
    text_add(&out->text, "(");
    print_parameters(declaration, body, &out->text);
    text_add(&out->text, ")\n");
    for (int i = declaration->close + 1; i < end; i++)
        if (body->is_launched ||
            (!function->definition->is_kernel && !token_in(&unit->tokens.at[i], purity)))
            copy_tokens(unit, i, i + 1, &out->text);
    if (declaration->body)
        print_body(body, &out->text);
    text_add(&out->text, declaration->body ? "\n" : ";\n");
}

/* Extension pragmas hold to the end of the file, even from inside a body that is left out. */
static void print_unreached(const struct declaration *declaration, struct text *out)
{
    const struct unit *unit = declaration->unit;
    if (!declaration->is_kernel) {
        copy_tokens(unit, declaration->first, declaration->body, out);
        text_add(out, ";\n");
    }
    for (int i = declaration->body; i < declaration->last; i++)
        if (token_is(directive_word(&unit->tokens.at[i], 2), "EXTENSION"))
            text_format(out, "\n%s\n", token_string(&unit->tokens.at[i]));
}

/* The preprocessor has put each pragma at the start of a line, and spelt it so. */
static struct span unrolled_on_gpu(struct text *source)
{
    struct text text = {.failed = source->failed};
    const char *rest = text_string(source);
    for (const char *pragma; (pragma = strstr(rest, "\n#pragma unroll"));) {
        const int length = 1 + (int)strcspn(pragma + 1, "\n");
        text_add_bytes(&text, rest, (size_t)(pragma - rest));
        text_format(&text, "\n\n#if %s%.*s\n#endif\n", device_name("CLSAN_ON_GPU"), length, pragma);
        rest = pragma + length;
    }
    text_add(&text, rest);
    text_free(source);
    return arena_keep(&text);
}

/* The definition of that of `unit`; or, if it is NULL, the prototypes of all. */
static void print_listings(const struct twin *twin, const struct unit *unit, struct text *out)
{
    LIST_EACH (const struct ir, block, twin->listings) {
        if (unit && unit != twin->program->units.items[block_index])
            continue;
        text_format(out, "\n__attribute__((always_inline)) void %s(%s)", listing_name(block_index),
                    device_name("CLSAN_CONTEXT"));
        if (unit)
            print_ir(block, out);
        text_add(out, unit ? "\n" : ";\n");
    }
}

struct span print_unit(const struct twin *twin, const struct unit *unit)
{
    struct output out = {.program = twin->program, .is_heavy = is_heavy(twin->program)};
    int next = 0;
    print_listings(twin, NULL, &out.text);
    LIST_EACH (const struct declaration, declaration, unit->declarations) {
        const struct function *function = declaration->function;
        const bool is_reached = function && function->body;
        if (!is_reached && !declaration->body)
            continue;
        const int last = declaration->body ? declaration->last : end_of_prototype(declaration);
        if (declaration->first < next || token_is(&unit->tokens.at[last], ","))
            give_up("`%s` is declared together with another name",
                    token_string(&unit->tokens.at[declaration->name]));
        copy_tokens(unit, next, declaration->first, &out.text);
        if (!is_reached)
            print_unreached(declaration, &out.text);
        if (is_reached && function->has_unevaluated_calls) {
            copy_tokens(unit, declaration->first, declaration->body ? declaration->body : last,
                        &out.text);
            text_add(&out.text, ";\n");
        }
        if (is_reached && function->called)
            print_function(&out, declaration, function->called);
        if (is_reached && function->launched)
            print_function(&out, declaration, function->launched);
        next = last + 1;
    }
    copy_tokens(unit, next, unit->tokens.count, &out.text);
    print_listings(twin, unit, &out.text);
    return out.is_heavy ? unrolled_on_gpu(&out.text) : arena_keep(&out.text);
}

static struct library library_of(const struct twin *twin)
{
    struct library library = {0};
    struct text own = {0};
    for (int i = 0; i < twin->definitions->count; i++) {
        print_ir(twin->definitions->operands[i], &own);
        text_add(&own, "\n");
    }
    library_add(&library, (struct span){device_code, strlen(device_code)});
    library_add(&library, arena_keep(&own));
    return library;
}

/* The twin refuses to build if the driver defines a name that the preprocessing took
 * as undefined. */
static void print_assumptions(const struct unit *unit, struct text *out)
{
    for (struct span names = field_at(unit->stored, UNIT_ASSUMED), name;
         fields_take(&names, &name);)
        text_format(out, "#ifdef %s\n#error " GUARD_ERROR " %s\n#endif\n", name.bytes, name.bytes);
}

void write_twin(struct twin *twin, struct text *reply)
{
    const struct library library = library_of(twin);
    struct text texts = {0};
    LIST_EACH (const struct unit, unit, twin->program->units) {
        const struct span own = print_unit(twin, unit);
        SCOPED struct text text = {0};
        print_assumptions(unit, &text);
        print_needed(&library, own, &text);
        if (twin->has_events)
            text_add(&text, "#undef event_t\n#define event_t size_t\n");
        text_add(&text, own.bytes);
        text_add(&text, "\n");
        fields_add(&texts, span_of(&text));
        texts.failed |= text.failed;
    }
    twin->manifest.texts = arena_keep(&texts);
    twin->manifest.problem = problem_of(&twin->proofs);
    manifest_write(&twin->manifest, reply);
}
