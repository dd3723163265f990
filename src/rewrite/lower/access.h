/* An access to memory: the details of a ROLE_ACCESS marker, whose operand makes it as written.
 *
 * All that it needs is evaluated before the marker, so the expressions here are repeatable. */
#pragma once
#include "device/records.h"
#include "rewrite/lower/place.h"

enum access_kind {
    ACCESS_LOAD,   /* of an lvalue */
    ACCESS_UPDATE, /* an assignment, `++` or `--` */
    ACCESS_VECTOR, /* vloadN, vstoreN and their forms for halves; a lane of a block read or write */
    ACCESS_RESULT, /* the second result of sincos, frexp and their like */
    ACCESS_ATOMIC,
    ACCESS_TEXEL, /* of an image, with the texel's number as its pointer's value */
    ACCESS_BYTES, /* memcpy, memmove or memset, with `second` as in a copy; `count` is in bytes,
                   * which shadows take `extent` at a time */
    ACCESS_COPY,  /* asynchronous: this is where it goes, and `second` where it comes from */
    ACCESS_WAIT   /* the list of wait_group_events */
};

/* What an atomic function stores, from the value V that was there and its arguments A and B. */
struct atomic {
    const char *names;
    unsigned short mode, operands;
    enum {
        STORES_NOTHING,
        STORES_COMBINED, /* V sign A */
        STORES_CHOSEN,   /* V sign A ? V : A */
        STORES_GIVEN,    /* A */
        STORES_IF_EQUAL  /* V == A ? B : V */
    } stores;
    const char *sign;
    int64_t constant; /* A, if it has no operands */
};

struct access {
    enum access_kind kind;
    struct node *node;       /* where a finding points: the lvalue, or the call */
    struct pointer pointer;  /* to the first byte */
    bool may_be_outside;     /* of the pointer's object */
    bool may_be_lost;        /* the pointer's provenance */
    struct ir *skips_search; /* then a slot, for a condition under which its object is not needed */
    enum space space;
    unsigned mode;
    long long bytes, align;
    struct ir *size;            /* `bytes`, as the driver counts them */
    const struct type *element; /* what the user counts the object in */
    uint64_t regions;           /* that have shadows: see analysis/taint.h */
    struct reach reach;         /* of `extent` bytes that hold all of it */
    long long extent;

    struct place place;              /* of an lvalue */
    const struct variable *variable; /* that is its root, or NULL */
    struct node *update;             /* what changes it, */
    struct ir *operand;              /* with its right side, or NULL */

    struct ir *call; /* of a built-in */
    const struct atomic *atomic;
    struct access *second; /* or the value that a compare-and-exchange expects */
    struct ir *count;      /* a variable: how many elements are copied, or events waited for */
    int block_lane;
    struct ir *stride; /* of a copy, in elements */

    /* What passes leave for later ones. */
    struct touch *touch;            /* see checks/shadows/shadows.h */
    struct ir *after_partial_write; /* follows a faulty write, of which some bytes may be made */
};

/* Whether an lvalue is loaded and stored with no marker. */
bool needs_no_check(const struct body *body, struct node *lvalue);

/* Each gives NULL where only the node's children need lowering. */
struct ir *lower_load(struct body *body, struct node *lvalue);
struct ir *lower_update(struct body *body, struct node *node);
struct ir *lower_builtin(struct body *body, struct node *node);

/* For the nodes of which is_memory_call and block_lanes hold. */
struct ir *lower_memory_call(struct body *body, struct node *node);
struct ir *lower_block_io(struct body *body, struct node *node);

/* Evaluates a pointer argument, and gives an access to the one element that it points at. */
struct access element_at(struct body *body, struct ir *steps, struct node *argument);

/* The access's update, made on `lvalue`. */
struct ir *update_on(const struct access *access, struct ir *lvalue);

/* What a finding's words need of an access. */
struct site site_of_access(const struct access *access);

/* Ends `steps` with the access's marker. If its provenance may be lost, its object is looked for
 * first. */
struct ir *marked_access(struct body *body, struct ir *steps, struct access *access,
                         struct ir *made);
