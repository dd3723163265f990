/* Takes an lvalue apart into its root, which is a variable or what a pointer points at, and the
 * path from there through members, arrays and lanes. All its expressions are repeatable. */
#pragma once
#include "rewrite/lower/pointers.h"
#include "rewrite/tree/cells.h"

/* An index that may be outside its array or its vector. */
struct subscript {
    struct node *node, *array;
    struct ir *index;
};

struct place {
    struct ir *lvalue; /* by keeping the path it keeps packing and aliasing */
    struct ir *whole;  /* the root's */
    struct node *root;
    struct pointer pointer; /* to the root; all NULL where that is a variable */
    struct ir *index;       /* of the root, if that is `pointer[index]` */
    bool is_root_proved;
    struct reach reach; /* of the root */
    enum space space;
    const struct type *element; /* the root's type */
    long long align;            /* that the compiler may assume of `object` */

    struct ir *object; /* `lvalue` without lanes: what memory is read for */
    const struct type *object_type;
    long long front, back; /* bytes of `object` that the lanes leave out */
    struct ir *offset;     /* of `object` in the root, in bytes */
    struct lanes chosen;   /* the lanes of `object` that swizzles leave; none without a swizzle */
    struct ir *lane;       /* an index into those, or into `object`; or NULL */

    struct list subscripts;
    struct node *part; /* the last array in a struct that the path goes into */
    struct ir *part_lvalue;
};

/* Evaluates the lvalue's pointer and indices in `steps`. */
struct place find_place(struct body *body, struct ir *steps, struct node *lvalue);

/* Notes that the path goes on into `array`, at which it stands. */
void enter_array(struct place *place, struct node *array);

/* The place's lanes in a copy of its object. */
struct ir *lanes_in(const struct place *place, struct ir *copy);

/* Whether an lvalue has no effect and is certainly inside its object. */
bool is_certain(struct node *lvalue);
