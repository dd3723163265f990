#include "rewrite/source/tokens.h"

#include "capture/directives.h"
#include "rewrite/util/arena.h"

#include <ctype.h>
#include <string.h>

struct scanner {
    const char *at, *end;
    int line;
};

static bool sees(const struct scanner *in, const char *bytes)
{
    const size_t length = strlen(bytes);
    return (size_t)(in->end - in->at) >= length && memcmp(in->at, bytes, length) == 0;
}

static bool at_line_end(const struct scanner *in)
{
    return in->at == in->end || *in->at == '\n' || *in->at == '\r';
}

/* Steps over one character. CR LF is one. */
static void step(struct scanner *in)
{
    if (in->at == in->end)
        return;
    in->line += at_line_end(in);
    in->at += sees(in, "\r\n") ? 2 : 1;
}

static bool skip_splice(struct scanner *in)
{
    if (!sees(in, "\\\n") && !sees(in, "\\\r"))
        return false;
    step(in);
    step(in);
    return true;
}

static bool skip_comment(struct scanner *in)
{
    if (sees(in, "//")) {
        while (!at_line_end(in))
            if (!skip_splice(in))
                step(in);
    } else if (sees(in, "/*")) {
        for (in->at += 2; in->at < in->end && !sees(in, "*/");)
            step(in);
        step(in);
        step(in);
    } else {
        return false;
    }
    return true;
}

/* Clang takes these for blanks: U+0085, U+00A0, U+1680, U+180E, U+2000 to U+200A, U+2028, U+2029,
 * U+202F, U+205F and U+3000. Gives the length of the one that comes next, or 0. */
static size_t wide_blank(const struct scanner *in)
{
    static const char *const blanks[] = {"\xc2\x85",     "\xc2\xa0",     "\xe1\x9a\x80",
                                         "\xe1\xa0\x8e", "\xe2\x80\xa8", "\xe2\x80\xa9",
                                         "\xe2\x80\xaf", "\xe2\x81\x9f", "\xe3\x80\x80"};
    if (!(*in->at & 0x80))
        return 0;
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (sees(in, blanks[i]))
            return strlen(blanks[i]);
    return sees(in, "\xe2\x80") && in->end - in->at > 2 && (unsigned char)in->at[2] <= 0x8a ? 3 : 0;
}

/* Skips to the next token or the end of the line. */
static void skip_blanks(struct scanner *in)
{
    while (!at_line_end(in)) {
        if (isspace((unsigned char)*in->at) || !*in->at)
            step(in);
        else if (wide_blank(in))
            in->at += wide_blank(in);
        else if (!skip_splice(in) && !skip_comment(in))
            return;
    }
}

static bool in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character & 0x80;
}

static enum token_kind scan_token(struct scanner *in)
{
    const char first = *in->at++;
    if (first == '"' || first == '\'') {
        while (!at_line_end(in) && *in->at != first) {
            if (*in->at == '\\')
                step(in);
            step(in);
        }
        in->at += !at_line_end(in);
        return TOKEN_LITERAL;
    }
    if (isdigit((unsigned char)first) ||
        (first == '.' && in->at < in->end && isdigit((unsigned char)*in->at))) {
        while (in->at < in->end && !wide_blank(in) &&
               (in_word(*in->at) || *in->at == '.' ||
                ((*in->at == '+' || *in->at == '-') && strchr("eEpP", in->at[-1]))))
            in->at++;
        return TOKEN_LITERAL;
    }
    if (in_word(first)) {
        while (in->at < in->end && in_word(*in->at) && !wide_blank(in))
            in->at++;
        return TOKEN_WORD;
    }
    in->at += first == '-' && sees(in, ">");
    return TOKEN_PUNCTUATOR;
}

struct tokens tokenize(struct span text)
{
    struct scanner in = {without_byte_order_mark(text).bytes, text.bytes + text.length, 1};
    struct text found = {0};
    int depth = 0;
    for (bool first_on_line = true; skip_blanks(&in), in.at < in.end;) {
        if (at_line_end(&in)) {
            step(&in);
            first_on_line = true;
            continue;
        }
        struct token token = {.bytes = in.at, .line = in.line};
        token.kind = scan_token(&in);
        if (first_on_line && *token.bytes == '#') {
            token.kind = TOKEN_DIRECTIVE;
            while (skip_blanks(&in), !at_line_end(&in))
                scan_token(&in);
        }
        token.length = (unsigned)(in.at - token.bytes);
        depth -= token.kind == TOKEN_PUNCTUATOR && strchr(")]}", *token.bytes);
        token.depth = depth;
        depth += token.kind == TOKEN_PUNCTUATOR && strchr("([{", *token.bytes);
        text_add_bytes(&found, &token, sizeof token);
        first_on_line = false;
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
