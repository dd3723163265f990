/* Writes preprocessed text as `clang -E` does: tokens stay on their lines, and markers give the
 * file and the line where newlines cannot. */
#pragma once
#include "rewrite/preprocess/lexer.h"

struct output {
    struct text text;
    const char *file;
    int line;
    struct pp_token last; /* on this line; of no length if there is none */
};

/* `flag` is " 1" to enter an included file, " 2" to come back from one, or "". */
void put_marker(struct output *out, int line, const char *file, const char *flag);
void put_token(struct output *out, struct pp_token token);
void put_pragma(struct output *out, int line, struct pp_tokens words);

/* A string literal with that value. */
const char *quoted(const char *string);
