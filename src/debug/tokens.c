#include "debug/tokens.h"

#include "debug/output.h"

enum { DEEPEST_MACRO = 32 };

/* A macro that is being expanded, inside which its own name stays as it is. */
struct expansion {
    const char *name;
    const struct expansion *outer;
    int depth;
};

static bool is_expanding(const struct expansion *within, const char *name)
{
    while (within && strcmp(within->name, name) != 0)
        within = within->outer;
    return within;
}

static enum token_kind scan_with_pairs(struct scanner *in)
{
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (scanner_sees(in, pairs[i])) {
            in->at += 2;
            return TOKEN_PUNCTUATOR;
        }
    }
    return scan_token(in);
}

/* `budget` counts macros' names too, since those may expand to nothing. */
static bool add_tokens(struct text *tokens, const char *text, const json_t *macros,
                       const struct expansion *within, int *budget)
{
    struct scanner in = {.at = text, .end = text + strlen(text)};
    while (skip_to_token(&in), in.at < in.end) {
        const char *start = in.at;
        struct expression_token token = {.kind = scan_with_pairs(&in)};
        if (in.at - start > LONGEST_TOKEN)
            return refuse_command("A name or a number may have up to %d characters.",
                                  LONGEST_TOKEN);
        if (--*budget < 0 || (within && within->depth > DEEPEST_MACRO))
            return refuse_command("An expression may have up to %d tokens, and macros %d deep.",
                                  MOST_TOKENS, DEEPEST_MACRO);
        memcpy(token.text, start, (size_t)(in.at - start));
        const char *body = json_string_value(json_object_get(macros, token.text));
        const struct expansion inner = {token.text, within, within ? within->depth + 1 : 1};
        if (!body || is_expanding(within, token.text))
            text_add_bytes(tokens, &token, sizeof token);
        else if (!add_tokens(tokens, body, macros, &inner, budget))
            return false;
    }
    return true;
}

bool expression_read(struct expression *expression, const char *text, const json_t *macros)
{
    const struct expression_token end = {.kind = TOKEN_END};
    int budget = MOST_TOKENS;
    *expression = (struct expression){.text = text_new("%s", text)};
    if (!add_tokens(&expression->tokens, text, macros, NULL, &budget))
        return false;
    text_add_bytes(&expression->tokens, &end, sizeof end);
    return !expression->tokens.failed || refuse_command("Out of memory.");
}

void expression_free(struct expression *expression)
{
    text_free(&expression->text);
    text_free(&expression->tokens);
}
