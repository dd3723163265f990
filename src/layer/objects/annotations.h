/* What a program has said of its memory, through include/clsan.h or by using PyOpenCL's pools. */
#pragma once
#include "layer/objects/registry.h"

/* All zeros if it has said nothing. */
struct annotations {
    enum { POOL_NONE, POOL_HANDED_OUT, POOL_TAKEN_BACK } pool;
    size_t size;               /* that kernels may reach, if it is a pool's */
    const struct stack *since; /* where the pool did that, or NULL; it lasts for ever */
    bool allows_races;
};

/* A copy of the bytes that lasts for ever, and is the same for the same bytes; or NULL. */
const void *lasting_copy(const void *bytes, size_t size);

struct allocation;

/* Those of the block that starts at `offset`, if there is one, and else the allocation's own. */
struct annotations annotations_at(const struct allocation *allocation, size_t offset);

/* Sets a block's, and forgets those that its first `size` bytes overlap; or, for POOL_NONE, the
 * allocation's own. */
void annotate_block(struct allocation *allocation, size_t offset, struct annotations annotations);

/* For a pool's block, adds the note that says what the named argument is. Else it gives false. */
bool introduce_block(json_t *finding, const char *name, const struct annotations *annotations);
