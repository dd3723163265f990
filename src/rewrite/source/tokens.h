/* Splits OpenCL C, before or after preprocessing, into tokens. Comments are dropped, and operators
 * are split into single characters, but for "->". */
#pragma once
#include "capture/scanner.h"

struct token {
    const char *bytes;
    unsigned length;
    enum token_kind kind;
    int line;  /* counted from 1 in the text itself */
    int depth; /* of the brackets around it; a bracket is outside itself */
};

/* `at[count]` is a TOKEN_END. A directive is one token, up to the end of its last line. */
struct tokens {
    struct token *at;
    int count;
};

struct tokens tokenize(struct span text);

/* The tokens after a directive's '#'. */
struct tokens directive_tokens(const struct token *directive);

/* One of those, with the rest after it; a TOKEN_END if there are too few, or it is no directive. */
const struct token *directive_word(const struct token *token, int index);

bool token_is(const struct token *token, const char *spelling);
bool token_in(const struct token *token, const char *spellings);
bool tokens_equal(const struct token *one, const struct token *other);
char *token_string(const struct token *token);

/* The index of the bracket that closes the one at `open`, or of the end. */
int closing_bracket(struct tokens tokens, int open);

/* The index of the first token from `at` on that is not part of an __attribute__. */
int after_attributes(struct tokens tokens, int at);

/* The index of the last token that starts at or before `byte`. */
int token_at(struct tokens tokens, const char *byte);

/* Line markers: `# 12 "file" 1` in preprocessed text, and `#line 12 "file"` before it. */

/* What line markers call the source that the program passed. */
#define MAIN_FILE "<stdin>"
/* Where the headers of clCompileProgram appear to be. */
#define HEADERS_FOLDER "/clsan-headers/"

struct marker {
    int line; /* of the line that follows */
    const char *file;
    bool enters; /* whether an included file starts here */
};

/* False if the token is no marker. One that names no file leaves `file` as it is. */
bool read_marker(const struct token *token, struct marker *marker);
