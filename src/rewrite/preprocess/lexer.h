/* Splits a file into C's preprocessing tokens. */
#pragma once
#include "capture/scanner.h"
#include "rewrite/util/arena.h"

struct pp_token {
    const char *bytes;
    unsigned length;
    enum token_kind kind;
    /* As #line numbers them. What a macro gives has the place where its use starts, and the line
     * where that ends. */
    int line, column, last_line;
    bool starts_line, after_space, after_wide_blank;
    bool is_painted; /* it named a macro within that macro's expansion, and never expands */
    int parameter;   /* in a macro's body: the parameter that it names, from 1 */
};

struct lexer {
    struct scanner in;
    struct list splices; /* where two lines were joined */
    size_t splices_passed;
    const char *start, *line_start;
    int line, shift; /* `in`'s line at `line_start`, and what #line adds to that */
};

/* Replaces trigraphs, and joins the lines that end in a backslash. */
struct lexer lexer_for(struct span text);

/* The next token, or a TOKEN_END. The second stays within the line. */
struct pp_token lex(struct lexer *lexer);
struct pp_token lex_in_line(struct lexer *lexer);

/* Where the comment starts that the text ended in, if `in.open_comment` says that it did. */
struct pp_token open_comment(const struct lexer *lexer);

/* Inline, so that the length of a literal is known. */
static inline bool pp_is(const struct pp_token *token, const char *spelling)
{
    return token->length == strlen(spelling) && memcmp(token->bytes, spelling, token->length) == 0;
}

bool pp_in(const struct pp_token *token, const char *spellings);
#define is_hash(token) (pp_is(token, "#") || pp_is(token, "%:"))
#define is_string(token) \
    (*(token)->bytes == '"' && (token)->length > 1 && (token)->bytes[(token)->length - 1] == '"')

/* The arguments for a "%.*s". */
#define SPELLING(token) (int)(token)->length, (token)->bytes

/* A growable array of tokens. Zero-initialise one to begin, and free `at`. */
struct pp_tokens {
    struct pp_token *at;
    int count, room;
};

void pp_add(struct pp_tokens *tokens, struct pp_token token);

/* Gives up if so many bytes or tokens are past the limit of a preprocessed source. */
void check_length(size_t length);
