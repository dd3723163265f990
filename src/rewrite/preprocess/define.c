/* Reads the definition of a macro. */
#include "rewrite/preprocess/state.h"

/* Which of `names` a token is, counted from 1; or 0. */
static int parameter_number(struct pp_tokens names, const struct pp_token *token)
{
    for (int i = 0; token->kind == TOKEN_WORD && i < names.count; i++)
        if (token->length == names.at[i].length &&
            memcmp(token->bytes, names.at[i].bytes, token->length) == 0)
            return i + 1;
    return 0;
}

static void read_parameters(struct preprocessor *pp, struct lexer *lexer, struct macro *macro,
                            struct pp_tokens *names)
{
    struct pp_token token = lex_in_line(lexer);
    while (names->count || !pp_is(&token, ")")) {
        if (pp_is(&token, "...")) {
            pp_add(names, (struct pp_token){"__VA_ARGS__", .length = sizeof "__VA_ARGS__" - 1});
        } else if (parameter_number(*names, &token)) {
            fail_at(pp, &token, "duplicate macro parameter name '%.*s'", SPELLING(&token));
        } else if (token.kind == TOKEN_WORD) {
            pp_add(names, token);
            token = lex_in_line(lexer);
        } else {
            fail_at(pp, &token, "invalid token in macro parameter list");
        }
        macro->is_variadic = pp_is(&token, "...");
        token = macro->is_variadic ? lex_in_line(lexer) : token;
        if (pp_is(&token, ")"))
            break;
        if (macro->is_variadic || token.kind == TOKEN_END)
            fail_at(pp, &token, "missing ')' in macro parameter list");
        if (!pp_is(&token, ","))
            fail_at(pp, &token, "expected comma in macro parameter list");
        token = lex_in_line(lexer);
    }
    macro->parameters = names->count;
}

const struct pp_token *end_of_optional(const struct pp_token *word)
{
    const struct pp_token *at = word + 2;
    for (int depth = 0; at->kind != TOKEN_END && (depth || !pp_is(at, ")")); at++)
        depth += pp_is(at, "(") - pp_is(at, ")");
    return at;
}

/* In a macro's body, or in what a __VA_OPT__ there encloses. */
static void check_operators(struct preprocessor *pp, const struct macro *macro,
                            const struct pp_token *first, const struct pp_token *end)
{
    const bool is_body = first == macro->body;
    for (const struct pp_token *at = first; at < end; at++) {
        if (is_paste(at) && (at == first || at + 1 == end))
            fail_at(pp, at, "'##' cannot appear at %s of %s", at == first ? "start" : "end",
                    is_body ? "macro expansion" : "__VA_OPT__ argument");
        if (macro->is_function && is_hash(at) && !at[1].parameter && !is_optional(macro, at + 1))
            fail_at(pp, at + 1, "'#' is not followed by a macro parameter");
        if (!is_optional(macro, at))
            continue;
        const struct pp_token *close = end_of_optional(at);
        if (!is_body)
            fail_at(pp, at, "__VA_OPT__ cannot be nested within its own replacement tokens");
        if (close == end)
            fail_at(pp, close, "expected ')'");
        check_operators(pp, macro, at + 2, close);
        at = close;
    }
}

struct macro *read_definition(struct preprocessor *pp, struct lexer *lexer)
{
    struct macro *macro = NEW_WITH(struct macro, .is_function = *lexer->in.at == '(');
    struct pp_tokens names = {0};
    if (macro->is_function) {
        lex_in_line(lexer);
        read_parameters(pp, lexer, macro, &names);
    }
    struct pp_tokens body = rest_of_line(lexer);
    for (struct pp_token *at = body.at; at->kind != TOKEN_END; at++)
        at->parameter = parameter_number(names, at);
    macro->body = (void *)arena_string((char *)body.at, (size_t)body.count * sizeof *body.at);
    macro->length = body.count - 1;
    free(names.at);
    free(body.at);
    check_operators(pp, macro, macro->body, macro->body + macro->length);
    return macro;
}
