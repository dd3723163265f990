/* Expands macros. An expansion is a context, which is read again with what follows it. */
#include "rewrite/preprocess/state.h"

static void push_context(struct preprocessor *pp, struct context context)
{
    context.outer = pp->context;
    pp->context = malloc(sizeof context);
    if (!pp->context)
        give_up("the rewriter ran out of memory");
    *pp->context = context;
}

static void pop_context(struct preprocessor *pp)
{
    struct context *context = pp->context;
    pp->context = context->outer;
    free(context);
}

static void end_expansion(struct preprocessor *pp)
{
    pp->owes_space |= pp->context->space_after;
    pp->context->macro->is_active = false;
    free(pp->context->tokens.at);
    pop_context(pp);
}

void begin_context(struct preprocessor *pp, struct pp_tokens tokens)
{
    push_context(pp, (struct context){.tokens = tokens});
}

void end_context(struct preprocessor *pp)
{
    while (pp->context->macro)
        end_expansion(pp);
    pop_context(pp);
}

struct pp_token next_unexpanded(struct preprocessor *pp)
{
    while (pp->context && pp->context->macro && pp->context->next == pp->context->tokens.count)
        end_expansion(pp);
    struct context *context = pp->context;
    struct pp_token token = {"", .kind = TOKEN_END};
    if (!context)
        token = next_in_files(pp);
    else if (context->next < context->tokens.count)
        token = context->tokens.at[context->next++];
    token.after_space |= pp->owes_space;
    token.starts_line |= pp->owes_line;
    pp->owes_space = pp->owes_line = false;
    return token;
}

static bool is_parenthesis_next(const struct preprocessor *pp)
{
    for (const struct context *context = pp->context; context; context = context->outer)
        if (context->next < context->tokens.count || !context->macro)
            return context->next < context->tokens.count &&
                   pp_is(&context->tokens.at[context->next], "(");
    struct scanner ahead = pp->file->lexer.in;
    skip_to_token(&ahead);
    return *ahead.at == '(';
}

/* The macro that a token may be expanded as, or NULL. */
static struct macro *usable_macro(const struct preprocessor *pp, struct pp_token *token)
{
    struct macro *macro = token->kind == TOKEN_WORD ? macro_named(pp, token) : NULL;
    if (macro && macro->in_conditions && pp->in_condition)
        macro = macro->in_conditions;
    token->is_painted |= macro && macro->is_active;
    return token->is_painted ? NULL : macro;
}

/* Reads from the opening parenthesis, and gives the closing one. */
static struct pp_token read_arguments(struct preprocessor *pp, const struct pp_token *name,
                                      const struct macro *macro, struct argument *arguments)
{
    const bool was_in_arguments = pp->in_arguments;
    struct pp_token token = next_unexpanded(pp);
    int at = 0;
    pp->in_arguments = arguments[0].is_given = true;
    for (int depth = 0; token = next_unexpanded(pp), depth || !pp_is(&token, ")");) {
        const bool is_last = at + 1 >= macro->parameters;
        const bool parts = !depth && pp_is(&token, ",") && !(is_last && macro->is_variadic);
        if (token.kind == TOKEN_END)
            fail_at(pp, name, "unterminated function-like macro invocation");
        if (!macro->parameters || (parts && is_last))
            fail_at(pp, name, "too many arguments provided to function-like macro invocation");
        depth += pp_is(&token, "(") - pp_is(&token, ")");
        token.after_space |= token.starts_line;
        token.starts_line = false;
        if (pp->context)
            usable_macro(pp, &token);
        if (parts)
            arguments[++at].is_given = true;
        else
            pp_add(&arguments[at].written, token);
    }
    if (at + 1 + macro->is_variadic < macro->parameters)
        fail_at(pp, &token, "too few arguments provided to function-like macro invocation");
    pp->in_arguments = was_in_arguments;
    return token;
}

static void expand(struct preprocessor *pp, const struct pp_token *name, struct macro *macro)
{
    struct argument *arguments = calloc((size_t)macro->parameters + 1, sizeof *arguments);
    struct context context = {.macro = macro};
    if (!arguments)
        give_up("the rewriter ran out of memory");
    const struct pp_token last =
        macro->is_function ? read_arguments(pp, name, macro, arguments) : *name;
    substitute(pp, name, arguments, &context);
    for (int i = 0; i < macro->parameters; i++) {
        free(arguments[i].written.at);
        free(arguments[i].expanded.at);
    }
    free(arguments);
    for (int i = 0; i < context.tokens.count; i++) {
        struct pp_token *token = &context.tokens.at[i];
        token->line = name->line;
        token->column = name->column;
        token->last_line = last.last_line;
        token->after_space &= i > 0;
        token->after_wide_blank |= i == 0 && name->after_wide_blank;
    }
    pp->owes_space = name->after_space;
    pp->owes_line = name->starts_line;
    macro->is_active = true;
    push_context(pp, context);
}

struct pp_token next_expanded(struct preprocessor *pp)
{
    for (;;) {
        struct pp_token token = next_unexpanded(pp);
        struct macro *macro = usable_macro(pp, &token);
        if (macro && macro->compute) {
            token.bytes = macro->compute(pp, &token);
            token.length = (unsigned)strlen(token.bytes);
            token.kind = TOKEN_LITERAL;
        }
        if (!macro || macro->compute || (macro->is_function && !is_parenthesis_next(pp)))
            return token;
        expand(pp, &token, macro);
    }
}

struct pp_tokens expand_all(struct preprocessor *pp, struct pp_tokens tokens)
{
    struct pp_tokens expanded = {0};
    begin_context(pp, tokens);
    for (struct pp_token token; (token = next_expanded(pp)).kind != TOKEN_END;)
        pp_add(&expanded, token);
    end_context(pp);
    return expanded;
}
