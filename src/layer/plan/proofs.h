/* The solver's results for a kernel's launches. Those of the last few that differed are kept, since
 * a time step or a colour comes round again. */
#pragma once
#include "solver/fingerprint.h"
#include "solver/footprints.h"

struct solved {
    struct fingerprint fingerprint;
    struct text proved;     /* see `struct needs` */
    struct text footprints; /* one for each argument */
};

/* Zero-initialise one to begin. */
struct solved_launches {
    struct solved kept[16];
    size_t count; /* that there have been */
};

/* It lasts until the next call. NULL for lack of memory. */
const struct solved *solve_launch(struct solved_launches *launches,
                                  const struct instance *instance);

void forget_solved(struct solved_launches *launches);
