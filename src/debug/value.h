/* The values of expressions, and the state of one evaluation. */
#pragma once
#include "debug/memory.h"
#include "debug/tokens.h"

#include <setjmp.h>

/* An lvalue is at `offset` of `object`. Any other pointer points there; or, if the object is
 * NO_INDEX, at the address `offset`. Any other number or vector is in `bytes`. */
struct value {
    uint32_t type;
    bool is_lvalue;
    uint32_t object;
    int64_t offset;
    unsigned char bytes[LARGEST_VECTOR];
};

struct evaluation {
    struct debuggee *debuggee;
    size_t moment;
    uint32_t point; /* whose scope gives names their meaning */
    bool is_dry;    /* only types count: nothing is read, and no value is an error */

    struct doubt doubt;
    char problem[400];
    enum {
        LACKS_NOTHING,
        LACKS_NAME,
        LACKS_VALUE,
        LACKS_DROPPED
    } lack; /* if that is the problem */

    const struct expression_token *next;
    jmp_buf escape;
};

#define types_of(evaluation) (&(evaluation)->debuggee->types)
#define type_of(evaluation, value) type_at(types_of(evaluation), (value).type)

/* Ends the evaluation with that problem. So may all that take an evaluation below. */
_Noreturn void abandon(struct evaluation *evaluation, const char *format, ...) PRINTF_LIKE(2);

/* The same, where the problem ends in the name of a type. */
_Noreturn void abandon_for_type(struct evaluation *evaluation, const char *lead, uint32_t type);

/* What C makes of an operand: an lvalue's contents, or the address of an array's first element. */
struct value loaded(struct evaluation *evaluation, struct value value);

struct value address_of(struct evaluation *evaluation, struct value value);
struct value pointee_of(struct evaluation *evaluation, struct value pointer);

/* A member of a struct or a union, or lanes such as `xy`, `s3` and `lo`. */
struct value member_of(struct evaluation *evaluation, struct value value, const char *name);

struct value element_of(struct evaluation *evaluation, struct value value, struct value index);

/* gdb's `first@count`. */
struct value repeated(struct evaluation *evaluation, struct value first, struct value count);
