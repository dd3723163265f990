/* How large functions are, for choices about inlining and registers. */
#pragma once
#include "rewrite/tree/tree.h"

/* Whether a function has more nodes than that, with those of all its calls. */
bool is_larger_than(const struct function *function, size_t limit);

/* A guess at the 32-bit registers that a kernel's own variables take. */
long long private_words(const struct function *kernel);
