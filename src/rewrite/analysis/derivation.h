/* How the cells of a value come from those of its operands. That is the way which an unset one
 * takes: see taint.h. */
#pragma once
#include "rewrite/tree/tree.h"

enum derivation {
    FROM_NOTHING, /* that is followed */
    FROM_MEMORY,  /* a load, or a variable */
    FROM_FUNCTION,
    FROM_LAST,    /* a copy of its last operand, or that spread over a vector */
    FROM_LANES,   /* a swizzle of a value that is no lvalue */
    FROM_PARTS,   /* a vector literal */
    FROM_BYTES,   /* as_type(), with cells of another size */
    FROM_ARM,     /* of `?:` with a scalar condition */
    FROM_SELECT,  /* lane by lane from one of two operands */
    FROM_SHUFFLE, /* the same from any lane */
    FROM_UPDATE,  /* `+=`, `++` and their like. From here on the result is computed */
    FROM_RIGHT,   /* of `&&` or `||` on scalars, if that is evaluated */
    FROM_EACH,    /* each lane from the same lane of each operand */
    FROM_ALL      /* each lane from all, as in a dot product */
};

enum derivation derivation_of(const struct node *node);

/* The list of a vector literal's parts, or NULL. */
struct node *literal_parts(const struct node *node);

/* Of a FROM_SELECT: the operand that is taken where the condition is false, or true; and the
 * condition. */
struct selection {
    struct node *operands[2], *condition;
};

struct selection selection_of(const struct node *node);

/* Whether a `/`, `%`, `/=` or `%=` of integers may be undefined for its divisor. */
bool may_divide_badly(const struct node *node);

/* The same, of vectors. A lane with such a divisor is like one that is unset. */
bool may_spoil_lanes(const struct node *node);

/* The type and the offset of the member, element or lane that a part of a declaration's braces
 * initialises. The type is NULL where that is not plain to see. */
struct field initialised_by(const struct node *part);
