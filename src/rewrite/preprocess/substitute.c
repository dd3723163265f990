/* Puts a macro's arguments into its body, and applies `#`, `##` and __VA_OPT__. An operand that
 * has no tokens stands as a token of no length until the end: C's placemarker. Spaces go where
 * Clang puts them, since `#` can make them part of a string. */
#include "rewrite/preprocess/state.h"

struct use {
    struct preprocessor *pp;
    const struct pp_token *name;
    const struct macro *macro;
    struct argument *arguments;
    struct pp_tokens *out;
};

static void add_part(const struct use *use, const struct pp_token *at, const struct pp_token *end);

static struct pp_tokens expanded(const struct use *use, struct argument *argument)
{
    if (!argument->is_expanded)
        argument->expanded = expand_all(use->pp, argument->written);
    argument->is_expanded = true;
    return argument->expanded;
}

/* Each leaves its space to the next token. Gives whether one is left over at the end. */
static bool drop_placemarkers(struct pp_tokens *tokens, int first)
{
    bool has_space = false;
    int kept = first;
    for (int i = first; i < tokens->count; i++) {
        has_space = tokens->at[i].after_space |= has_space;
        if (tokens->at[i].length) {
            tokens->at[kept++] = tokens->at[i];
            has_space = false;
        }
    }
    tokens->count = kept;
    return has_space;
}

/* Replaces the tokens from `first` on with a string. */
static void stringify(struct pp_tokens *tokens, int first)
{
    struct text text = text_new("\"");
    drop_placemarkers(tokens, first);
    for (int i = first; i < tokens->count; i++) {
        const struct pp_token *token = &tokens->at[i];
        text_add(&text, i > first && token->after_space ? " " : "");
        for (const char *at = token->bytes; at < token->bytes + token->length; at++) {
            text_add(&text,
                     token->kind == TOKEN_LITERAL && (*at == '"' || *at == '\\') ? "\\" : "");
            text_add_bytes(&text, at, 1);
        }
    }
    text_add(&text, "\"");
    check_length(text.length);
    const struct span string = arena_keep(&text);
    tokens->count = first;
    pp_add(tokens, (struct pp_token){string.bytes, (unsigned)string.length, .kind = TOKEN_LITERAL});
}

static struct pp_token joined(const struct use *use, const struct pp_token *left,
                              const struct pp_token *right)
{
    const size_t length = (size_t)left->length + right->length;
    check_length(length);
    char *both = memcpy(arena_array(length + 1, 1), left->bytes, left->length);
    memcpy(both + left->length, right->bytes, right->length);
    struct lexer lexer = {{.at = both, .end = both + length, .line = 1}, .start = both};
    const struct pp_token token = lex_in_line(&lexer);
    if (token.length != length)
        fail_at(use->pp, use->name, "pasting formed '%s', an invalid preprocessing token", both);
    return token;
}

/* Joins the token at `index` to the one before it. */
static void paste(const struct use *use, int index)
{
    struct pp_token *right = &use->out->at[index], *left = right - 1;
    const bool after_space = left->after_space;
    if (right->length)
        *left = left->length ? joined(use, left, right) : *right;
    left->after_space = after_space;
    memmove(right, right + 1, (size_t)(--use->out->count - index) * sizeof *right);
}

/* Adds what the operand at `at` stands for, and gives the token after it. */
static const struct pp_token *add_operand(const struct use *use, const struct pp_token *at,
                                          bool as_written)
{
    const struct macro *macro = use->macro;
    const int first = use->out->count;
    const struct pp_token *next = at + 1;
    if (at->parameter) {
        struct argument *argument = &use->arguments[at->parameter - 1];
        const struct pp_tokens given =
            as_written || is_paste(next) ? argument->written : expanded(use, argument);
        for (int i = 0; i < given.count; i++)
            pp_add(use->out, given.at[i]);
    } else if (macro->is_function && is_hash(at)) {
        next = add_operand(use, next, true);
        stringify(use->out, first);
    } else if (is_optional(macro, at)) {
        next = end_of_optional(at) + 1;
        if (at + 2 < next - 1 && expanded(use, &use->arguments[macro->parameters - 1]).count)
            add_part(use, at + 2, next - 1);
    } else {
        pp_add(use->out, *at);
    }
    if (use->out->count == first)
        pp_add(use->out, (struct pp_token){.bytes = ""});
    return next;
}

/* `, ## __VA_ARGS__` pastes nothing, and drops its comma if that argument is left out. What the
 * argument has given starts at `first`. False if no comma comes before it. */
static bool follow_comma(const struct use *use, int first)
{
    struct pp_tokens *out = use->out;
    const bool is_given = use->arguments[use->macro->parameters - 1].is_given;
    int comma = first - 1;
    while (!is_given && comma && !out->at[comma].length)
        comma--;
    if (!pp_is(&out->at[comma], ","))
        return false;
    if (!is_given) {
        out->at[comma] = out->at[first];
        out->count = comma + 1;
    } else if (!out->at[first].length) {
        out->count--;
    }
    return true;
}

static void add_part(const struct use *use, const struct pp_token *at, const struct pp_token *end)
{
    const struct macro *macro = use->macro;
    while (at < end) {
        const int first = use->out->count;
        const bool pastes = is_paste(at);
        while (is_paste(at))
            at++;
        const struct pp_token *operand = at;
        const bool is_rest = macro->is_variadic && operand->parameter == macro->parameters;
        at = add_operand(use, operand, pastes);
        if (!pastes)
            use->out->at[first].after_space = operand > macro->body && operand->after_space;
        else if (!is_rest || !follow_comma(use, first))
            paste(use, first);
    }
}

void substitute(struct preprocessor *pp, const struct pp_token *name, struct argument *arguments,
                struct context *into)
{
    const struct macro *macro = into->macro;
    add_part(&(struct use){pp, name, macro, arguments, &into->tokens}, macro->body,
             macro->body + macro->length);
    into->space_after = drop_placemarkers(&into->tokens, 0);
}
