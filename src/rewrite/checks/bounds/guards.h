/* Puts an access behind its tests, each in the cheapest form that is exact. See guards.cl. */
#pragma once
#include "rewrite/lower/access.h"

/* What may stand in an access's place. Only one of them runs. */
struct outcomes {
    struct ir *right;   /* the access as it was written */
    struct ir *nothing; /* the access to an object of zeros, which is then dropped; or NULL */
    struct ir *partial; /* what the verdict in the context allows of it */
};

/* The test of the access's pointer, which gives a failure's verdict to the context. */
struct ir *allows(struct body *body, const struct access *access);

/* The same, but left out where it is proved needless. */
struct ir *allows_if_needed(struct body *body, const struct access *access);

/* The access, behind the test of its pointer. */
struct ir *guarded_by_pointer(struct body *body, const struct access *access,
                              struct outcomes outcomes);

/* Whether all of an lvalue's indices are inside their arrays; NULL if it has none to test. */
struct ir *has_indices_inside(struct body *body, const struct access *access);

/* A site with the faults of an access through a pointer. */
struct ir *site_for(struct body *body, const struct access *access);
