/* What is known of a value of any type: the integers and pointers in it, by their offsets. Nothing
 * here is changed once it is made. */
#pragma once
#include "rewrite/analysis/symbolic/terms.h"

/* An argument's memory, or a variable in one call of its function. */
struct storage {
    int argument; /* or CLAIM_OWN_SIZE */
    struct variable *variable;
    long long size, align;
    int slot;     /* in a state; NO_SLOT if what it holds is not followed */
    bool is_gone; /* its function has returned */
};

enum { NO_SLOT = -1 };

/* An array in a struct, which limits the pointers that are made from it. */
struct member_array {
    const struct member_array *outer;
    unsigned start; /* a term */
    long long size;
};

/* It has no storage where nothing is known. */
struct address {
    struct storage *storage;
    unsigned offset; /* a term, in bytes */
    const struct member_array *within;
};

/* An integer, or a pointer, whose offset is the term. */
struct scalar {
    long long offset;
    const struct type *type;
    unsigned term;
    struct storage *storage;
    const struct member_array *within;
};

struct value {
    int count;
    const struct scalar *scalars;
};

/* Of a value with more, the rest is unknown. */
enum { MOST_SCALARS = 512, MOST_LANES = 16 };

/* Integers with terms, `bool`, and pointers. */
bool is_followed(const struct type *type);

/* It is empty if the term is 0, or the type has none. */
struct value number_value(const struct type *type, unsigned term);
struct value pointer_value(const struct type *type, struct address address);

/* The scalar at that offset, if it can be read as that type; or NULL. */
const struct scalar *scalar_at(struct value value, long long offset, const struct type *type);

/* Where the value does not say, it is a new unknown; and 0 for a type that has no terms. */
unsigned term_in(struct terms *terms, struct value value, long long offset,
                 const struct type *type);
struct address address_in(struct value value);

/* Lane `lane` of a vector, or the scalar itself. */
unsigned lane_in(struct terms *terms, struct value value, const struct type *type, int lane);
struct value lanes_value(const struct type *type, const unsigned *lanes);

/* `size` bytes from `offset` on; and the same value with those replaced by `part`. */
struct value part_of(struct value value, long long offset, long long size);
struct value with_part(struct value value, long long offset, long long size, struct value part);

/* `one` where the truth holds, and else `other`. */
struct value chosen_value(struct terms *terms, unsigned truth, struct value one,
                          struct value other);

bool have_one_object(const struct scalar *one, const struct scalar *other);

/* A value whose integers, but for those in unions, have the terms that `term_for` gives. */
struct value each_number(struct terms *terms, const struct type *type, long long data,
                         unsigned (*term_for)(struct terms *terms, const struct scalar *scalar,
                                              long long data));

/* That of offsets. */
extern struct number_type offset_type;
