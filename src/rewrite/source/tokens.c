#include "rewrite/source/tokens.h"

#include "capture/directives.h"
#include "rewrite/util/arena.h"

struct tokens tokenize(struct span text)
{
    struct scanner in = {without_byte_order_mark(text).bytes, text.bytes + text.length, .line = 1};
    struct text found = {0};
    int depth = 0;
    for (bool first_on_line; first_on_line = skip_to_token(&in) || !found.length, in.at < in.end;) {
        struct token token = {.bytes = in.at, .line = in.line};
        token.kind = scan_token(&in);
        if (first_on_line && *token.bytes == '#') {
            token.kind = TOKEN_DIRECTIVE;
            skip_line(&in);
        }
        token.length = (unsigned)(in.at - token.bytes);
        depth -= token.kind == TOKEN_PUNCTUATOR && strchr(")]}", *token.bytes);
        token.depth = depth;
        depth += token.kind == TOKEN_PUNCTUATOR && strchr("([{", *token.bytes);
        text_add_bytes(&found, &token, sizeof token);
    }
    const int count = (int)(found.length / sizeof(struct token));
    const struct token end = {in.end, 0, TOKEN_END, in.line, 0};
    text_add_bytes(&found, &end, sizeof end);
    return (struct tokens){(struct token *)arena_keep(&found).bytes, count};
}

struct tokens directive_tokens(const struct token *directive)
{
    return tokenize((struct span){directive->bytes + 1, directive->length - 1});
}

const struct token *directive_word(const struct token *token, int index)
{
    static const struct token end = {.bytes = "", .kind = TOKEN_END};
    const struct tokens words =
        token->kind == TOKEN_DIRECTIVE ? directive_tokens(token) : (struct tokens){0};
    return index < words.count ? &words.at[index] : &end;
}

bool token_is(const struct token *token, const char *spelling)
{
    return token->length == strlen(spelling) && memcmp(token->bytes, spelling, token->length) == 0;
}

bool token_in(const struct token *token, const char *spellings)
{
    char word[64] = {0};
    return token->length < sizeof word &&
           word_in(memcpy(word, token->bytes, token->length), spellings);
}

bool tokens_equal(const struct token *one, const struct token *other)
{
    return one->length == other->length && memcmp(one->bytes, other->bytes, one->length) == 0;
}

char *token_string(const struct token *token)
{
    return arena_string(token->bytes, token->length);
}

int closing_bracket(struct tokens tokens, int open)
{
    int at = open + (open < tokens.count);
    while (at < tokens.count && tokens.at[at].depth > tokens.at[open].depth)
        at++;
    return at;
}

int after_attributes(struct tokens tokens, int at)
{
    while (at < tokens.count && token_in(&tokens.at[at], "__attribute__ __attribute"))
        at = closing_bracket(tokens, at + 1) + 1;
    return at < tokens.count ? at : tokens.count;
}

int token_at(struct tokens tokens, const char *byte)
{
    int low = 0, high = tokens.count;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        if (tokens.at[middle].bytes <= byte)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool read_marker(const struct token *token, struct marker *marker)
{
    if (token->kind != TOKEN_DIRECTIVE)
        return false;
    /* Its words alone, without the comments and splices between them. */
    SCOPED struct text words = {0};
    for (const struct token *word = directive_word(token, 0); word->kind != TOKEN_END; word++)
        text_format(&words, "%.*s ", (int)word->length, word->bytes);
    const struct directives directive = {.whole = span_of(&words), .word = text_string(&words)};
    SCOPED struct text file = text_new("%s", marker->file);
    int flag = 0;
    const long line = read_line_directive(&directive, &file, &flag);
    if (line >= 0)
        *marker = (struct marker){(int)line, arena_keep(&file).bytes, flag == 1};
    return line >= 0;
}
