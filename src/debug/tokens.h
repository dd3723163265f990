/* An expression as a user has typed it, split into C's tokens, with its macros expanded. */
#pragma once
#include "base/json.h"
#include "capture/scanner.h"

enum { LONGEST_TOKEN = 127, MOST_TOKENS = 500 };

struct expression_token {
    enum token_kind kind;
    char text[LONGEST_TOKEN + 1];
};

struct expression {
    struct text text;
    struct text tokens; /* the last is of TOKEN_END */
};

#define SCOPED_EXPRESSION __attribute__((cleanup(expression_free)))

/* `macros` is as in debug/sources.h. On failure it says why. */
bool expression_read(struct expression *expression, const char *text, const json_t *macros);
void expression_free(struct expression *expression);
