/* Takes an lvalue apart into its root, which is a variable or what a pointer points at, and the
 * path from there through members, arrays and lanes. */
#pragma once
#include "rewrite/emit/pointers.h"
#include "rewrite/tree/cells.h"

struct place {
    const char *text;  /* the pure lvalue; by keeping the path it keeps packing and aliasing */
    const char *whole; /* the same for the root */
    struct node *root;
    struct pointer pointer; /* to the root; all NULL where that is a variable */
    bool is_root_proved;
    struct reach reach; /* of the root */
    enum space space;
    const struct type *element; /* the root's type */
    long long align;            /* that the compiler may assume of `object` */

    const char *object; /* `text` without lanes: what memory is read for */
    const struct type *object_type;
    const char *lanes;     /* the rest of `text` */
    long long front, back; /* bytes of `object` that the lanes leave out */
    const char *offset;    /* of `object` in the root, in bytes */
    struct lanes
        chosen;       /* the lanes of `object` that swizzles leave; none if there is no swizzle */
    const char *lane; /* an index into those, or into `object`; or NULL */

    const char *guards;       /* tests of the indices, each followed by `&&` */
    const char *quick_guards; /* the same, without recording a fault */
    struct node *part;        /* the last array in a struct that the path goes into */
    const char *part_text;
};

/* What is done to a place, for the sites of its guards. */
struct use {
    const struct node *node;
    unsigned mode;
};

/* Evaluates the lvalue's pointer and indices in `steps`. With no `use` there are no guards. */
struct place find_place(struct frame *frame, struct text *steps, struct node *lvalue,
                        const struct use *use);

/* Notes that the path goes on into `array`, at which it stands. */
void enter_array(struct place *place, struct node *array);

/* Whether an lvalue has no effect and is certainly inside its object. */
bool is_certain(struct node *lvalue);
