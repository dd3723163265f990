#include "rewrite/source/unit.h"

#include "protocol/rewriting.h"

#include <xxhash.h>

/* A tag for the struct or union whose brace is at `open`, so that the twin can name its type. It
 * is the same in every unit with that declaration. An anonymous member must have none. */
static const char *tag_for(struct tokens tokens, int open, struct map *taken)
{
    const int close = closing_bracket(tokens, open), next = after_attributes(tokens, close + 1);
    if (token_is(&tokens.at[next], ";"))
        return "";
    XXH64_hash_t hash = 0;
    for (int i = open; i <= next; i++)
        if (tokens.at[i].kind != TOKEN_DIRECTIVE)
            hash = XXH64(tokens.at[i].bytes, tokens.at[i].length, hash);
    while (map_get(taken, &hash, sizeof hash))
        hash++;
    *map_slot(taken, &hash, sizeof hash) = taken;
    return arena_format(" " OURS "%llx", (unsigned long long)hash);
}

static struct span with_tags(struct span source)
{
    const struct tokens tokens = tokenize(source);
    struct text text = {0};
    struct map taken = {0};
    const char *copied = source.bytes;
    for (int i = 0; i < tokens.count; i++)
        if (tokens.at[i].depth > BRACKET_LIMIT)
            give_up("its brackets nest deeper than the limit of %d", BRACKET_LIMIT);
    for (int i = 0; i < tokens.count; i++) {
        if (!token_in(&tokens.at[i], "struct union"))
            continue;
        const int open = after_attributes(tokens, i + 1);
        if (!token_is(&tokens.at[open], "{"))
            continue;
        text_add_bytes(&text, copied, (size_t)(tokens.at[open].bytes - copied));
        text_add(&text, tag_for(tokens, open, &taken));
        copied = tokens.at[open].bytes;
        i = open;
    }
    text_add_bytes(&text, copied, (size_t)(source.bytes + source.length - copied));
    return arena_keep(&text);
}

/* The preprocessor leaves the macro in `#pragma unroll COUNT`, and by now it is not defined. */
static bool is_unexpanded_hint(const struct token *token)
{
    const struct token *word = directive_word(token, 1);
    if (!token_is(word++, "unroll"))
        return false;
    while (word->kind != TOKEN_WORD && word->kind != TOKEN_END)
        word++;
    return word->kind == TOKEN_WORD;
}

static void take_markers(struct unit *unit)
{
    const struct tokens tokens = tokenize((struct span){unit->text, unit->length});
    const int last_line = tokens.at[tokens.count].line;
    struct marker next = {.line = 1, .file = MAIN_FILE};
    unit->lines = arena_array((size_t)last_line + 1, sizeof *unit->lines);
    for (int i = 0, line = 1; i <= tokens.count; i++) {
        const struct token *token = &tokens.at[i];
        for (; line <= token->line; next.line++)
            unit->lines[line++] = next;
        if (read_marker(token, &next) || is_unexpanded_hint(token))
            memset((char *)token->bytes, ' ', token->length);
    }
}

struct unit *unit_open(struct span stored)
{
    const struct span text = with_tags(field_at(stored, UNIT_TEXT));
    const struct dialect dialect =
        dialect_of(field_at(stored, UNIT_MACROS), field_at(stored, UNIT_ORDER));
    struct unit *unit =
        NEW_WITH(struct unit, stored, dialect, (char *)text.bytes, .length = text.length);
    take_markers(unit);
    unit->tokens = tokenize(text);
    return unit;
}
