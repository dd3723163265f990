/* One helper takes an access to both the race shadow and the init shadow of its object, since local
 * memory keeps both in one word. This pass puts a call of it beside each access, as a *touch*,
 * and the checks of races and of unset values each fill in their slots. */
#pragma once
#include "rewrite/lower/access.h"

struct touch {
    unsigned how;      /* see device/shadows.h */
    struct ir *offset; /* in the variable, if the access's root is one */
    long long bytes, cell;
    uint64_t select;   /* the cells that it touches */
    struct ir *stored; /* a value that stands for what a plain store writes, or NULL */

    /* ROLE_SLOT markers. */
    struct ir *call; /* gives the init mask of the cells as they were */
    struct ir *how_and_site, *init_mask, *digest;

    struct ir *before, *after; /* steps around the call */
};

/* The touch of a whole value of that type, with no call yet. */
struct touch *touch_new(unsigned how, const struct type *type, long long count);

/* Another call, for a touch of the same bytes as the access has, outside global memory. */
struct ir *touching_again(struct body *body, const struct access *access,
                          const struct touch *touch);

/* Notes that values which may be unset in `from` are stored in `regions`: after any computation, or
 * only copied. */
void note_stored(struct twin *twin, uint64_t regions, uint64_t from);
void note_carried(struct twin *twin, uint64_t regions, uint64_t from);
