/* Prints a tree as OpenCL C. */
#pragma once
#include "rewrite/tree/builder.h"

/* A statement or an expression, without a semicolon. */
void print_ir(const struct ir *ir, struct text *out);

/* From brace to brace. */
void print_body(struct body *body, struct text *out);

/* A declaration's own parameters and the body's, without their parentheses. `body` may be NULL. */
void print_parameters(const struct declaration *declaration, const struct body *body,
                      struct text *out);

/* The unit's text from the start of token `first` up to the start of `end`. */
void copy_tokens(const struct unit *unit, int first, int end, struct text *out);

/* Declares the body's temporaries. Those that are never alive together share a name. */
void name_temporaries(struct body *body);
