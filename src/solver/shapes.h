/* A touch in one launch: which bytes it may reach, and whether two work-items may meet there. */
#pragma once
#include "solver/values.h"

/* Comparing each shape with each other takes the square of this. */
enum { MOST_COMPARED = 1024 };

struct shape {
    const struct touch_claim *touch;
    struct form form;
    struct form in_digits; /* the same, with no symbol beside a digit of its own */
    struct text trail;     /* what its guard made of the symbols' ranges */
    wide start, end;       /* inside its argument */
    wide length;
    bool is_inside;
    bool is_certain; /* its symbols take all their values, in all combinations */
};

/* The caller frees its trail. */
struct shape shape_of(struct solver *solver, const struct touch_claim *touch);

/* For these three the solver has entered no guard. */
struct interval range_in(const struct solver *solver, const struct shape *shape, uint32_t symbol);

/* Makes the certain shapes as long as they can be: each takes in those of its symbols that only
 * lengthen it, and the shapes that go on where it ends, which are left empty. */
void join_shapes(const struct solver *solver, struct shape *shapes, size_t count);

/* Whether it then touches every byte from its start to its end. */
static inline bool is_dense(const struct shape *shape)
{
    return shape->is_certain && !shape->form.count;
}

/* Whether no two work-items share a byte of the two, where the second's argument starts `shift`
 * bytes after the first's. */
bool are_apart(struct solver *solver, const struct shape *one, const struct shape *other,
               wide shift);
