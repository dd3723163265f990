/* The sizes that a call is given, and what the bits of one that is absurdly large say about it. */
#pragma once
#include "layer/call/call.h"
#include "solver/claims.h"

/* For a parameter that points to an origin, a region or a launch's sizes: copies them, and gives
 * their count. It gives 0 for any other, and for a pointer that cannot be followed. */
size_t call_sizes(const struct call *call, const struct call_parameter *parameter, size_t sizes[3]);

/* No memory has this many bytes, and no launch this many work-items. */
#define IMPOSSIBLE_SIZE ((cl_ulong)1 << 44)

/* Each gives false unless the number looks like a mistake, and then appends what `name` seems to
 * be. The second is for one of an array of sizes, which can be wrong in a further way. */
bool explain_size(struct text *out, const char *name, cl_ulong size);
bool explain_listed_size(struct text *out, const char *name, cl_ulong size);

/* The same for the global size of a launch. */
bool explain_range(struct text *out, const struct range *range);
