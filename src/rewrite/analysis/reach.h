/* Where in which object a pointer points, as a term; and the claims that let checks be left out. */
#pragma once
#include "rewrite/analysis/terms.h"

struct proofs {
    struct terms terms;
    struct pool claims, guards; /* a list of guards is one record */
    struct text touches;
    bool is_off; /* the twin must be the same for every launch */
};

/* Zero where nothing is known. */
struct reach {
    bool is_known;
    int argument;    /* or CLAIM_OWN_SIZE */
    long long size;  /* for that */
    unsigned offset; /* a term, in bytes */
    long long align; /* that the offset has, and the start too unless the launch tells it */
};

struct reach reach_of(struct terms *terms, struct node *pointer);
struct reach reach_of_address(struct terms *terms, struct node *lvalue);
struct reach reach_of_parameter(struct terms *terms, const struct variable *parameter);
struct reach either_reach(struct terms *terms, struct reach one, struct reach other);

/* `index`, or the term `count`, times `stride` bytes further on. */
struct reach reach_beyond(struct terms *terms, struct reach from, struct node *index,
                          long long stride);
struct reach reach_moved(struct terms *terms, struct reach from, unsigned count, long long stride);

enum { NO_CLAIM = -1 };

/* Each gives the number of a claim that the check cannot fail, or NO_CLAIM. */
int claim_inside(struct proofs *proofs, const struct node *node, struct reach reach,
                 long long bytes, long long align, unsigned mode);
int claim_index(struct proofs *proofs, struct node *index, long long length);
int claim_not_zero(struct proofs *proofs, struct node *divisor);

/* Describes where a site reaches in an argument, and which work-items get there. `is_whole` says
 * that it touches all `bytes` of that. False if where it reaches is not known. */
bool add_touch(struct proofs *proofs, const struct node *node, struct reach reach, long long bytes,
               unsigned mode, bool is_whole);

/* All that has been claimed so far. */
struct problem problem_of(const struct proofs *proofs, size_t *guard_count);

/* What a plain variable holds where `use` names it. An integer has only the `offset`. */
struct reach value_at(struct terms *terms, struct node *use);

/* The value of `v++` or `--v`. It is all zero unless `v` is a plain variable. */
struct reach value_of_step(struct terms *terms, struct node *step);
