/* Proving at a launch that checks cannot fail, so that its twin can be built without them.
 *
 * The rewriter describes each index as a *term* over the work-item's ids, the launch's range, its
 * arguments and some unknowns, and makes a *claim* of each check. In one work-item a term has one
 * value, wherever it is named. An operation that is undefined gives an unknown of its type. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum term_kind {
    TERM_ANY,      /* an unknown */
    TERM_CONSTANT, /* `value`, as its type reads it */
    TERM_ARGUMENT, /* argument `value / GIVEN_BYTES`, from byte `value % GIVEN_BYTES` on */

    /* In dimension `value`. */
    TERM_GLOBAL_ID,
    TERM_GLOBAL_SIZE,
    TERM_GLOBAL_OFFSET,
    TERM_LOCAL_ID,
    TERM_LOCAL_SIZE,
    TERM_GROUP_ID,
    TERM_GROUP_COUNT,

    /* Of one operand. */
    TERM_CONVERT,
    TERM_UP_TO, /* an unknown from 0 to its operand, or 0 if that is negative */
    TERM_LEADING_ZEROS,
    TERM_NOT,

    /* Of two. An operand has the value that its own type gives it. */
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_SHIFT_LEFT, /* by less than its type's bits */
    TERM_SHIFT_RIGHT,
    TERM_AND,
    TERM_OR,
    TERM_XOR,
    TERM_MIN,
    TERM_MAX,
    TERM_LESS, /* from here on, and for TERM_NOT, the value is a truth: 0 or 1 */
    TERM_EQUAL,
    TERM_BOTH, /* of truths */
    TERM_EITHER,

    TERM_SELECT /* the second operand if the first, a truth, holds; else the third */
};

struct number_type {
    uint8_t bits; /* 1 for a truth; 0 for exact arithmetic */
    bool is_signed;
    bool wraps; /* else overflow is undefined */
};

/* Its operands come before it. Term 0 is the truth that always holds. */
struct term {
    uint8_t operation;
    struct number_type type;
    uint32_t operands[3];
    int64_t value;
};

static inline int operand_count(enum term_kind operation)
{
    return (operation >= TERM_CONVERT) + (operation >= TERM_ADD) + (operation == TERM_SELECT);
}

enum { CLAIM_NOT_ZERO = -2, CLAIM_OWN_SIZE = -1 };

/* That `length` units from the term on are inside an object, wherever the guard holds. A guard is
 * the truth under which a work-item gets to a site. */
struct claim_case {
    uint32_t term, guard;
    uint64_t size;    /* for CLAIM_OWN_SIZE */
    int32_t argument; /* the object, or one of the two values above */
    uint32_t length, align;
    uint32_t mode; /* CLSAN_READ and CLSAN_WRITE */
};

/* That all of these cases hold. A check has one for each call and each unrolled round. */
struct claim {
    uint32_t first, count;
};

enum {
    TOUCH_IS_WHOLE = 1,  /* it reaches all of its bytes, in each work-item that passes its guard */
    TOUCH_MAY_STRAY = 2, /* outside its argument it may reach another */
    TOUCH_IS_TEXEL = 4   /* its length is that of its image's texels */
};

/* That a site reaches no more than `length` bytes of an argument from the term on. */
struct touch_claim {
    uint32_t term, guard, argument, length, mode, flags;
};

struct range {
    size_t dimensions;
    size_t offset[3], global[3], local[3]; /* `local` is zero if the driver chooses */
};

/* Of a larger argument, the rest is unknown. */
enum { GIVEN_BYTES = 128 };

/* An image, as a value that terms can name. */
struct given_image {
    int32_t lengths[3], texel_size;
};

/* What a launch gives for one argument. */
struct given {
    uint64_t size;  /* the bytes of an object that may be reached */
    uint64_t start; /* has the low bits of the object's address */
    uint32_t forbidden;
    uint32_t width;  /* of a value, in bytes */
    uint32_t memory; /* the same for arguments that share bytes; 0 if it has none */
    uint32_t wild;   /* the kinds of access that no touch describes */
    uint64_t place;  /* of its start in that memory */
    union {
        uint8_t bytes[GIVEN_BYTES]; /* of a value */
        struct given_image image;
    };
};

struct problem {
    const struct term *terms;
    const struct claim *claims;
    const struct claim_case *cases;
    const struct touch_claim *touches;
    size_t term_count, claim_count, case_count, touch_count;
};

/* A problem with the numbers of one launch. */
struct instance {
    const struct problem *problem;
    const struct range *range;
    const struct given *arguments;
    size_t argument_count;
};
