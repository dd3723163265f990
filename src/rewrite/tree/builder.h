/* One function's code while it is built: its variables, and ways to evaluate things in order.
 *
 * Checks are expressions, so all that the rewriter declares goes at the function's top. A new scope
 * would push `local` variables out of the outermost one. */
#pragma once
#include "rewrite/tree/ir.h"

/* A kernel has one body for when it is launched, and one for when it is called. The members that
 * are trees are lists, and are printed in this order. */
struct body {
    struct twin *twin; /* see lower/twin.h */
    struct function *function;
    bool is_launched;
    size_t words;          /* then, how many of its parameters have a word: see device/records.h */
    struct ir *parameters; /* declarations, after the function's own */
    struct ir *declarations;
    struct ir *start;      /* sets up a launched kernel's context */
    struct ir *prologue;   /* gives the rewriter's variables their first values */
    struct ir *statements; /* at first, one source node for all between the braces */
    int first;             /* the token that those begin with; pragmas before it stay at the top */
    struct map variables, markers;
};

struct body *body_new(struct twin *twin, struct function *function, bool is_launched);

/* A variable for a value that is needed only from where it is set to its last use, with no loop
 * leading back in between. The printer lets others have its room. */
struct ir *temporary(const struct type *type);

/* The declaration of a variable with a name, for a list of parameters or members. */
struct ir *declared(const struct type *type, const char *name);

/* Declares a variable that keeps its value for the whole function. `name` and `initial` may be
 * NULL. */
struct ir *add_variable(struct body *body, const struct type *type, const char *name,
                        struct ir *initial);

/* Where a pass keeps something that it makes once for the body; it holds NULL at first. `owner` is
 * what the thing belongs to, or NULL. */
struct ir **body_slot(struct body *body, const char *purpose, const void *owner);

/* The second finds a node's marker, or NULL, among those that the body had at the first. */
void index_markers(struct body *body);
struct ir *marker_of(const struct body *body, const struct node *node, enum role role);

/* A variable of that type that starts as zero: one for each purpose. */
struct ir *zeroed(struct body *body, const char *purpose, const struct type *type);

/* An lvalue for a slow path to take the address of, so that others can stay in registers. */
struct ir *scratch(struct body *body, const struct type *type);

/* Adds a step that puts `value` in a temporary, and gives that. */
struct ir *keep(struct ir *steps, const struct type *type, struct ir *value);

/* Evaluates an expression in `steps`, if need be, and gives its value as a repeatable one. */
struct ir *evaluate(struct ir *steps, struct ir *value);

/* The same for an operand of a floating-point sum. A product stays one, with its factors evaluated,
 * so that the compiler fuses the two operations just as it did in the original. */
struct ir *evaluate_addend(struct ir *steps, struct ir *value);

/* The source node of the product that an expression is, but for parentheses and signs; or NULL. */
struct ir *product_of(struct ir *value, bool *is_negated);

/* Takes off parentheses and the conversions that are not written. A built-in whose arguments are
 * evaluated so gets the overload that it got in the original. */
struct ir *unconverted(struct ir *value);
