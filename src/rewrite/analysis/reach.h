/* The claims that let checks be left out, and the touches that tell what a launch does to its
 * buffers. Both come from the visits of symbolic/execution.h. */
#pragma once
#include "rewrite/analysis/symbolic/visits.h"
#include "rewrite/tree/tree.h"
#include "solver/claims.h"

/* Records end to end, no two of them with the same bytes. */
struct pool {
    struct text records;
    struct map offsets;
};

struct proofs {
    struct execution *execution;        /* NULL if nothing is claimed */
    struct pool claims, cases, touches; /* the cases of a claim are one record */
};

/* It needs the program's pointer facts. A twin that shares variables must be the same for every
 * launch, and so has no claims. */
struct proofs start_proofs(const struct program *program);

/* The node whose visits say where an access goes. Zero where nothing is known. */
struct reach {
    const struct node *node;
    enum visit_kind kind;
};

enum { NO_CLAIM = -1 };

/* Each gives the number of a claim that the check cannot fail, or NO_CLAIM. */
int claim_inside(struct proofs *proofs, struct reach reach, long long bytes, long long align,
                 unsigned mode);
int claim_index(struct proofs *proofs, const struct node *index, long long length);
int claim_not_zero(struct proofs *proofs, const struct node *divisor);

/* The arguments and the variables that an access's pointer can have come from, as a list of `struct
 * storage` with none twice. It is empty if they are not all known. */
struct list origins_of(const struct proofs *proofs, struct reach reach);

/* Whether its pointer always has the whole of one object for its limits. */
bool has_one_object(const struct proofs *proofs, struct reach reach);

/* Describes where a site reaches in the arguments, and which work-items get there. `is_whole` says
 * that it touches all `bytes` of that. False if where it reaches is not known. */
bool add_touch(struct proofs *proofs, struct reach reach, long long bytes, unsigned mode,
               bool is_whole);

/* All that has been claimed, with only the terms that it needs. */
struct problem problem_of(const struct proofs *proofs);
