#include "rewrite/source/macros.h"

enum { DEEPEST = 8 };

struct definition {
    const struct token *directive;
    const char *file;
    int line;
};

void note_definition(struct unit *unit, const struct token *directive, const char *file, int line)
{
    const struct token *word = directive_word(directive, 0);
    if (!token_is(word, "define") || word[1].kind != TOKEN_WORD)
        return;
    void **slot = map_slot(&unit->macros, word[1].bytes, word[1].length);
    list_add(*slot = *slot ? *slot : NEW(struct list),
             NEW_WITH(struct definition, directive, file, line));
}

/* The token that a macro most likely wrote itself, and did not get as an argument: the outermost
 * sign, or else the first word. */
static const struct token *own_token(const struct token *first, const struct token *last)
{
    const struct token *found = NULL;
    for (const struct token *token = first; token <= last; token++)
        if (token->kind != TOKEN_WORD && ispunct((unsigned char)*token->bytes) &&
            !token_in(token, "( ) ,") && token->depth == first->depth && !found)
            found = token;
    return found ? found : first;
}

static bool has_token(const struct definition *definition, const struct token *wanted)
{
    for (const struct token *token = directive_word(definition->directive, 2);
         token->kind != TOKEN_END; token++)
        if (tokens_equal(token, wanted))
            return true;
    return false;
}

/* Counts the ways by which a macro can give the token, up to two, and adds the lines of one. */
static int ways_to(const struct unit *unit, const struct token *name, const struct token *wanted,
                   int depth, struct text *lines)
{
    const struct list *definitions = map_get(&unit->macros, name->bytes, name->length);
    int ways = 0;
    if (!definitions || depth == DEEPEST)
        return 0;
    LIST_EACH (const struct definition, definition, *definitions) {
        const int before = ways;
        const bool has_it = has_token(definition, wanted);
        struct map tried = {0};
        ways += has_it;
        for (const struct token *token = directive_word(definition->directive, 2);
             !has_it && ways < 2 && token->kind != TOKEN_END; token++)
            if (token->kind == TOKEN_WORD && !map_get(&tried, token->bytes, token->length)) {
                *map_slot(&tried, token->bytes, token->length) = &tried;
                ways += ways_to(unit, token, wanted, depth + 1, lines);
            }
        if (ways > before)
            text_format(lines, "%s %d %s\n", token_string(name), definition->line,
                        definition->file);
    }
    return ways;
}

const char *macros_behind(const struct unit *unit, const struct token *name,
                          const struct token *first, const struct token *last)
{
    static struct map known;
    const struct list *definitions = map_get(&unit->macros, name->bytes, name->length);
    const struct token *wanted = own_token(first, last);
    if (!definitions)
        return "";
    void **slot =
        slot_named(&known, arena_format("%p %s", (const void *)definitions, token_string(wanted)));
    if (*slot)
        return *slot;
    const struct definition *only = definitions->items[0];
    struct text lines = {0};
    const int ways = ways_to(unit, name, wanted, 0, &lines);
    const char *found = arena_keep(&lines).bytes;
    if (ways != 1)
        found = definitions->count == 1
                    ? arena_format("%s %d %s\n", token_string(name), only->line, only->file)
                    : "";
    return *slot = (void *)found;
}
