/* The requests of protocol/remarks.h. */
#pragma once
#include "protocol/remarks.h"
#include "rewrite/front/outline.h"
#include "rewrite/front/parse.h"

struct span lint(struct span question, struct span stored);
struct span describe_layouts(const char *kernel, struct span units);

/* Appends a remark at that token, and gives it. */
json_t *add_remark(json_t *remarks, const char *topic, struct unit *unit, int token,
                   const char *text, const char *hint);

/* These take a parsed unit. The first gives each ability once, where it is first used. */
void find_abilities(struct unit *unit, const char *topic, json_t *remarks);
void find_amounts(struct unit *unit, json_t *remarks);
void find_plain_inlines(struct unit *unit, json_t *remarks);

/* Tests for NaNs and infinities that the build's options let a compiler drop. */
void find_needless_tests(struct span stored, json_t *remarks);

bool is_kernel_entity(const struct unit *unit, const struct entity *function);

/* Whether the word at a token is a vendor's or an extension's, and so may be unknown to Clang. */
bool is_extension_word(const struct token *token);
