#include "rewrite/source/assembly.h"

#include "rewrite/util/arena.h"

enum { CLOBBERS = 3 }; /* the colons before them */

static bool is_string(const struct token *token)
{
    return token->kind == TOKEN_LITERAL && *token->bytes == '"';
}

/* The parenthesis of the statement that starts at `at`, or 0 if none does. */
static int opening_of(struct tokens tokens, int at)
{
    if (tokens.at[at].kind != TOKEN_WORD || !token_in(&tokens.at[at], "asm __asm __asm__"))
        return 0;
    for (at++; token_in(&tokens.at[at], "volatile __volatile __volatile__ inline __inline__");)
        at++;
    return token_is(&tokens.at[at], "(") && is_string(&tokens.at[at + 1]) ? at : 0;
}

bool is_asm_keyword(struct tokens tokens)
{
    for (int i = 0; i < tokens.count; i++)
        if (token_is(&tokens.at[i], "asm") && !opening_of(tokens, i))
            return false;
    return true;
}

/* What is between the quotes of the strings that start at `at`. */
static char *joined_strings(struct tokens tokens, int at)
{
    struct text text = {0};
    for (; is_string(&tokens.at[at]) && tokens.at[at].length > 1; at++)
        text_add_bytes(&text, tokens.at[at].bytes + 1, tokens.at[at].length - 2);
    return (char *)arena_keep(&text).bytes;
}

static const char *constraint_of(struct tokens tokens, int first)
{
    int at = first - 1;
    while (is_string(&tokens.at[at - 1]))
        at--;
    return joined_strings(tokens, at);
}

bool is_output_operand(struct tokens tokens, int first)
{
    return strpbrk(constraint_of(tokens, first), "=+");
}

bool is_memory_operand(struct tokens tokens, int first)
{
    const char *constraint = constraint_of(tokens, first);
    return !strchr(constraint, '{') && strpbrk(constraint, "moVQ<>");
}

static void hide_statement(struct tokens tokens, int open, const char *text, char *copy)
{
    const int close = closing_bracket(tokens, open);
    for (int i = open + 1, colons = 0; i < close; i++) {
        const struct token *token = &tokens.at[i];
        const bool is_own = token->depth == tokens.at[open].depth + 1;
        colons += is_own && token_is(token, ":");
        if (colons < CLOBBERS && !(is_own && is_string(token)))
            continue;
        char *bytes = memset(copy + (token->bytes - text), ' ', token->length);
        const char *plain = !colons ? "\"\"" : colons == 1 ? "\"=r\"" : "\"r\"";
        if (colons >= CLOBBERS || is_string(token - 1))
            continue;
        /* The parse reads the constraint anew where the plain one does not fit. */
        memcpy(bytes, strlen(plain) <= token->length ? plain : token->bytes,
               strlen(plain) <= token->length ? strlen(plain) : token->length);
    }
}

void hide_assembly(struct tokens tokens, const char *text, char *copy)
{
    const bool is_keyword = is_asm_keyword(tokens);
    for (int i = 0; i < tokens.count; i++) {
        const int open = opening_of(tokens, i);
        /* After a declarator it gives a symbol's name. */
        const bool is_label = i && tokens.at[i].depth == 0;
        if (open && !is_label && (is_keyword || !token_is(&tokens.at[i], "asm")))
            hide_statement(tokens, open, text, copy);
    }
}

/* PTX and ARM write an address as `[%1]`, x86 as `(%1)`, and AMD has a prefix for each memory. */
static bool has_address(const char *text)
{
    for (const char *at = text; (at = strchr(at, '[')); at++)
        if (at == text || (at[-1] != '%' && at[-1] != 'v' && at[-1] != 's'))
            return true;
    return strstr(text, "(%");
}

bool has_memory_instruction(struct tokens tokens, int keyword)
{
    static const char *const parts[] = {"load", "store", "atom", "barrier", "fence", "membar"};
    const int open = opening_of(tokens, keyword);
    if (!open)
        return true;
    char *text = joined_strings(tokens, open + 1);
    for (char *at = text; (at = strchr(at, '\\')) && at[1];)
        memset(at, ' ', 2);
    const bool is_empty = !text[strspn(text, " ")];
    for (int i = open, close = closing_bracket(tokens, open); !is_empty && i < close; i++)
        if (token_is(&tokens.at[i], "\"memory\""))
            return true;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (find_any_case(text, parts[i]))
            return true;
    if (has_address(text))
        return true;
    for (const char *word; (word = split_off(&text, " \t.;,{}"));)
        if (word_in(word, "bar call ld st lock rep dmb dsb") ||
            (starts_with(word, "ds_") && !strstr(word, "permute") && !strstr(word, "swizzle")))
            return true;
    return false;
}
