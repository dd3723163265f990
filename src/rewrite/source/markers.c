#include "rewrite/source/tokens.h"

#include "rewrite/util/arena.h"

#include <ctype.h>
#include <stdlib.h>

/* Clang writes a byte that is not printable ASCII as three octal digits. */
static const char *unquote(const struct token *literal)
{
    char *name = arena_array(literal->length, 1), *to = name;
    const char *end = literal->bytes + literal->length - 1;
    for (const char *at = literal->bytes + 1; at < end; at++) {
        if (*at == '\\' && at + 3 < end && isdigit((unsigned char)at[1])) {
            *to++ = (char)strtol(arena_string(at + 1, 3), NULL, 8);
            at += 3;
        } else {
            at += *at == '\\';
            *to++ = *at;
        }
    }
    return name;
}

bool read_marker(const struct token *token, struct marker *marker)
{
    if (token->kind != TOKEN_DIRECTIVE)
        return false;
    const struct token *word = directive_tokens(token).at;
    word += token_is(word, "line");
    if (word->kind != TOKEN_LITERAL || !isdigit((unsigned char)*word->bytes))
        return false;
    *marker = (struct marker){.line = (int)(strtol(word->bytes, NULL, 10) & 0x3fffffff)};
    if (word[1].kind == TOKEN_LITERAL && *word[1].bytes == '"') {
        marker->file = unquote(&word[1]);
        marker->enters = token_is(&word[2], "1");
    }
    return true;
}
