/* Where in which object a pointer points, as a term; and the claims that let checks be left out. */
#pragma once
#include "rewrite/analysis/terms.h"

struct proofs {
    struct terms terms;
    struct text claims, touches, guards; /* of those structs */
    struct map numbers, guard_lists;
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

/* `are_all` says whether each work-item that passes them gets to the node. */
struct guard_list guards_at(struct proofs *proofs, struct function *function,
                            const struct node *node, bool *are_all);

/* Each gives a constant expression that is 1 in a twin for whose launch the claim is proved. */
const char *claim_inside(struct proofs *proofs, struct function *function, const struct node *node,
                         struct reach reach, long long bytes, long long align, unsigned mode);
const char *claim_index(struct proofs *proofs, struct function *function, struct node *index,
                        long long length);
const char *claim_not_zero(struct proofs *proofs, struct function *function, struct node *divisor);
