/* Describes where a site reaches in an argument, and which work-items get there. */
#pragma once
#include "rewrite/analysis/reach.h"

/* False if where it reaches is not known. `is_whole` says that it touches all `bytes` of that. */
bool add_touch(struct proofs *proofs, struct function *function, const struct node *node,
               struct reach reach, long long bytes, unsigned mode, bool is_whole);
