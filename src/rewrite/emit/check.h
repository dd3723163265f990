/* The text that checks one access through a pointer, and that makes a faulty one byte by byte. */
#pragma once
#include "rewrite/emit/pointers.h"

struct access {
    const struct node *node; /* where a report points */
    struct pointer pointer;  /* to the first byte */
    enum space space;
    unsigned mode;
    long long bytes, align;
    const char *size;           /* `bytes` as text, where the driver may count otherwise */
    long long front, back;      /* bytes that are left alone */
    const char *proved;         /* from claim_inside, or NULL */
    const struct type *element; /* what the user counts the object in */
    uint64_t targets;           /* that are watched */
    struct reach reach;         /* of `extent` bytes that hold all of it */
    long long extent;
};

json_t *access_facts(const struct access *access);
unsigned access_site(struct frame *frame, const struct access *access);

/* Where the access's origin may be lost, adds steps that look for it, and gives it what they find.
 */
void find_origin(struct frame *frame, struct text *steps, struct access *access);

/* A condition that is true if the access, whose origin is found, can be made as written. */
const char *allows(struct frame *frame, const struct access *access);

/* A test with no effects, which is true of most accesses that are allowed, and of no others. */
const char *fits(const struct access *access);

/* See CLSAN_EITHER. The result has no parentheses of its own. */
const char *either(const struct access *access, const char *quick, const char *careful,
                   const char *right, const char *faulty);

/* Expressions for after a false condition. `buffer` is a private pointer. */
const char *gather(struct frame *frame, const struct access *access, const char *buffer);
const char *scatter(struct frame *frame, const struct access *access, const char *buffer);

/* Has the prelude define the functions that those two call. */
void need_bytewise(struct twin *twin, enum space space, unsigned mode);
