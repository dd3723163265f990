/* Proving at a launch that checks cannot fail, so that its twin can be built without them.
 *
 * The rewriter describes each index as a *term* over the launch's range and its scalar arguments,
 * and makes a *claim* of each check. The layer works out an interval that holds every value which a
 * term can take anywhere in the launch. An operation that might wrap gives its whole type. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum term_kind {
    TERM_ANY,
    TERM_CONSTANT, /* `value`, as its type reads it */
    TERM_ARGUMENT, /* number `value` */

    /* In dimension `value`. */
    TERM_GLOBAL_ID,
    TERM_GLOBAL_SIZE,
    TERM_GLOBAL_OFFSET,
    TERM_LOCAL_ID,
    TERM_LOCAL_SIZE,
    TERM_GROUP_ID,
    TERM_GROUP_COUNT,

    TERM_CONVERT,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_SHIFT_LEFT,
    TERM_SHIFT_RIGHT,
    TERM_AND,
    TERM_OR, /* inclusive or exclusive */
    TERM_MIN,
    TERM_MAX,
    TERM_CLAMP,
    TERM_MULTIPLY_24,
    TERM_EITHER,

    /* The first operand, where it is known to be at most, or at least, the second plus `value`. The
     * term's type is that of the comparison, and the result is not converted to it. */
    TERM_AT_MOST,
    TERM_AT_LEAST,

    /* A loop's counter, inside the body. The operands are its start, its step, and all that the
     * loop's condition lets through. */
    TERM_RISING,
    TERM_FALLING,
    TERM_GROWING, /* by a factor */
    TERM_SHRINKING,

    /* The rounds that a loop has behind it. The operands are how far its counter has come, its
     * step, and the counter itself. */
    TERM_ROUNDS
};

/* Its operands come before it. Term 0 is any number at all. */
struct term {
    uint8_t operation;
    uint8_t bits; /* of its type; 0 for exact arithmetic */
    bool is_signed;
    uint8_t padding; /* zero, so that equal terms have equal bytes */
    uint32_t operands[3];
    int64_t value;
};

/* The comparisons that a work-item has passed on its way to a site. */
struct guard_list {
    uint32_t first, count;
};

enum { CLAIM_NOT_ZERO = -2, CLAIM_OWN_SIZE = -1 };

/* That `length` units from the term on are inside an object. */
struct claim {
    uint32_t term;
    int32_t argument; /* the object, or one of the two values above */
    uint64_t size;    /* for CLAIM_OWN_SIZE */
    uint32_t length, align;
    uint32_t mode; /* CLSAN_READ and CLSAN_WRITE */
    struct guard_list guards;
    uint32_t padding; /* as in a term */
};

/* How a comparison came out. */
enum { ORDER_BELOW = 1, ORDER_EQUAL = 2, ORDER_ABOVE = 4 };

struct guard {
    uint32_t left, right; /* terms */
    uint32_t orders;
};

/* That a site reaches `length` bytes of an argument from the term on, in work-items that pass its
 * guards; and, if it is certain, all of those bytes in each of them. */
struct touch_claim {
    uint32_t term, argument, length, mode;
    struct guard_list guards;
    uint32_t is_certain;
};

struct range {
    size_t dimensions;
    size_t offset[3], global[3], local[3]; /* `local` is zero if the driver chooses */
};

/* What a launch gives for one argument. */
struct given {
    uint64_t value; /* a scalar's bytes, or the bytes of an object that may be reached */
    uint64_t start; /* has the low bits of the object's address */
    uint32_t forbidden;
    uint32_t width;  /* of a scalar, in bytes */
    uint32_t memory; /* the same for arguments that share bytes; 0 if it has none */
    uint32_t wild;   /* the kinds of access that no touch describes */
    uint64_t place;  /* of its start in that memory */
};

struct problem {
    const struct term *terms;
    const struct claim *claims;
    const struct touch_claim *touches;
    const struct guard *guards;
    size_t term_count, claim_count, touch_count;
};
