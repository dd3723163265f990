/* What a program may be doing out of the layer's sight, mostly through an extension's functions. */
#pragma once
#include <stdatomic.h>

/* It may have objects, or kernels' arguments, that the layer does not know. */
extern atomic_bool makes_objects_unseen, sets_arguments_unseen;

/* It may order commands, or learn of their end: through an extension's commands or SVM atomics. */
extern atomic_bool orders_unseen;

/* It may have written memory. */
extern atomic_bool writes_unseen;

/* It may have changed any command buffer. */
extern atomic_bool records_unseen;

/* It may have memory from an extension, which kernels take as they take SVM. */
extern atomic_bool allocates_unseen;
