/* The solver's results for a kernel's launches. Those of the last few that differed are kept, since
 * a time step or a colour comes round again. The twin keeps them, because many libraries make a new
 * cl_kernel for each launch. */
#pragma once
#include "layer/twins/twin.h"
#include "solver/fingerprint.h"
#include "solver/footprints.h"

/* Zero-initialise one to begin. */
struct solved {
    struct fingerprint fingerprint;
    struct text proved;     /* see `struct needs` */
    struct text footprints; /* one for each argument */
};

/* False for lack of memory. */
bool solve_launch(struct twin *twin, const struct instance *instance, struct solved *solved);

void solved_free(struct solved *solved);
