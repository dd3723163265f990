/* The requests of lint/remarks.h. */
#pragma once
#include "lint/remarks.h"
#include "rewrite/front/unit.h"

#include <jansson.h>

struct span lint(struct span question, struct span stored);
struct span describe_layouts(const char *kernel, struct span units);

/* Appends a remark at those tokens, and gives it. */
json_t *add_remark(json_t *remarks, const char *topic, struct unit *unit, int first, int last,
                   const char *text, const char *hint);

/* These take a parsed unit. The first gives each ability once, where it is first used. */
void find_abilities(struct unit *unit, const char *topic, json_t *remarks);
void find_amounts(struct unit *unit, json_t *remarks);
void find_plain_inlines(struct unit *unit, json_t *remarks);

/* Whether the word at a token is a vendor's or an extension's, and so may be unknown to Clang. */
bool is_extension_word(const struct token *token);

/* The token at which a cursor is, or -1. */
int token_of(const struct unit *unit, CXCursor cursor);
