#include "rewrite/emit/headers.h"

#include "rewrite/analysis/provenance.h"
#include "rewrite/emit/code.h"

/* A function of at most this many nodes, its inlined calls included, is always inlined. */
enum { SMALL_FUNCTION = 600, HEAVY_KERNEL = 6000 };

const char *called_name(const struct function *function)
{
    return function->definition->is_kernel ? code("$called_%s", function->name) : function->name;
}

static struct text own_parameters(const struct declaration *declaration)
{
    struct text text = {0};
    if (declaration->function->parameters.count) {
        if (declaration->close == declaration->open + 1)
            give_up("`%s` is declared without its parameters", declaration->function->name);
        copy_tokens(declaration->unit, declaration->open + 1, declaration->close, &text);
        text_add(&text, ", ");
    }
    return text;
}

const char *helper_parameters(const struct declaration *declaration)
{
    const struct function *function = declaration->function;
    struct text text = own_parameters(declaration);
    add_code(&text, "@CONTEXT");
    LIST_EACH (const struct variable, parameter, function->parameters) {
        if (is_tracked(parameter->type))
            add_code(&text, ", @ORIGIN $given%zu", parameter_index);
        else if (parameter->taint)
            add_code(&text, ", ulong $given%zu", parameter_index);
    }
    if (function->result->kind == TYPE_POINTER)
        add_code(&text, ", __private struct $origin *$result");
    return arena_keep(&text).bytes;
}

static size_t weight_of(const struct function *function, size_t limit)
{
    size_t weight = function->nodes.count;
    LIST_EACH (const struct node, node, function->nodes)
        if (node->kind == NODE_CALL && node->function && weight <= limit)
            weight += weight_of(node->function, limit - weight);
    return weight;
}

bool is_heavy(const struct function *kernel)
{
    return weight_of(kernel, HEAVY_KERNEL) > HEAVY_KERNEL;
}

/* Its own variables, two values of its widest vector, and its dearest chain of calls. */
static long long words_in(const struct function *function, struct map *known)
{
    void **slot = map_slot(known, (const void *)&function, sizeof function);
    if (*slot)
        return *(long long *)*slot;
    long long *words = *slot = NEW(long long), bytes = 0, widest = 0, deepest = 0;
    LIST_EACH (const struct variable, variable, function->locals) {
        const struct type *type = variable->type;
        if (type->space == SPACE_PRIVATE && !variable->is_parameter)
            bytes += type->size;
    }
    LIST_EACH (const struct node, node, function->nodes) {
        const long long below =
            node->kind == NODE_CALL && node->function ? words_in(node->function, known) : 0;
        deepest = below > deepest ? below : deepest;
        if (node->type && node->type->kind == TYPE_VECTOR && node->type->size > widest)
            widest = node->type->size;
    }
    return *words = (bytes + 2 * widest) / 4 + deepest;
}

long long private_words(const struct function *kernel)
{
    return words_in(kernel, &(struct map){0});
}

/* The checks make a function look too big to inline, and then its origins live in memory. */
static bool should_inline(const struct function *function)
{
    LIST_EACH (const struct declaration, declaration, function->declarations) {
        const struct token *token = &declaration->unit->tokens.at[declaration->first];
        for (; token->kind != TOKEN_END && !token_in(token, "; {"); token++)
            if (token_in(token, "noinline __noinline__ optnone"))
                return false;
    }
    return function->calls.count == 1 || function->gathers ||
           weight_of(function, SMALL_FUNCTION) <= SMALL_FUNCTION;
}

/* A C99 `inline` function that is not inlined does not link, and one that records faults is no
 * longer `const` or `pure`. */
static void add_specifiers(const struct twin *twin, const struct declaration *declaration,
                           struct text *out)
{
    const struct token *tokens = declaration->unit->tokens.at;
    bool has_storage = false;
    for (int i = declaration->first; i < declaration->name; i++)
        has_storage |= token_in(&tokens[i], "static extern");
    const bool is_in_every_unit =
        twin->program->units.count > 1 && !has_storage && token_is(&tokens[declaration->body], "{");
    for (int i = declaration->first; i < declaration->open; i++) {
        const bool in_attribute = tokens[i].depth > tokens[declaration->first].depth + 1;
        if (token_in(&tokens[i], "inline __inline __inline__"))
            text_add(out, is_in_every_unit ? "static " : "");
        else if (twin->is_heavy && in_attribute &&
                 token_in(&tokens[i], "always_inline __always_inline__"))
            add_code(out, "@INLINE_ON_GPU ");
        else if (!in_attribute || !token_in(&tokens[i], "const __const __const__ pure __pure__"))
            copy_tokens(declaration->unit, i, i + 1, out);
    }
}

const char *helper_head(const struct twin *twin, const struct declaration *declaration)
{
    const struct function *function = declaration->function;
    struct text text = {0};
    if (declaration->body && should_inline(function))
        text_add(&text, "__attribute__((always_inline)) ");
    if (function->definition->is_kernel)
        text_format(&text, "void %s", called_name(function));
    else
        add_specifiers(twin, declaration, &text);
    text_format(&text, "(%s)", helper_parameters(declaration));
    return arena_keep(&text).bytes;
}

bool may_have_bitmap(const struct variable *parameter)
{
    return parameter->type->kind == TYPE_POINTER && parameter->type->element->space != SPACE_LOCAL;
}

const char *entry_head(struct twin *twin, const struct declaration *declaration)
{
    struct text text = {0}, parameters = own_parameters(declaration);
    size_t words = 0;
    LIST_EACH (const struct variable, parameter, declaration->function->parameters)
        words += is_tracked(parameter->type);
    /* The last word is the report's offset in its slab. */
    words++;
    need_helper(twin, code("struct $words%zu { ulong word[%zu]; };", words, words));
    copy_tokens(declaration->unit, declaration->first, declaration->open, &text);
    add_code(&text, "(%s__global uchar *$slab, struct $words%zu $words\n",
             arena_keep(&parameters).bytes, words);
    const size_t spots = twin->program->shared.count + (words > 1 ? words - 1 : 1);
    need_helper(twin,
                code("struct $plan%zu { struct $plan head; struct $shadow_layout spots[%zu]; };",
                     spots, spots));
    add_code(&text,
             "#if @TRAILS | @BITMAPS\n, __global ulong *$trail, struct $plan%zu $plan\n#endif\n",
             spots);
    LIST_EACH (const struct variable, parameter, declaration->function->parameters)
        if (may_have_bitmap(parameter))
            add_code(&text, "#if @UNSETS & %#lxul\n, __global uint *$bitmap%zu\n#endif\n",
                     argument_target(parameter_index), parameter_index);
    text_add(&text, ")");
    return arena_keep(&text).bytes;
}
