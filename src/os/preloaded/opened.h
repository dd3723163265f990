/* The files that a process has lately opened to read, so that kernel source can be given its name.
 * The preloaded library keeps them, and the layer finds them by this symbol. */
#pragma once
#include <stdatomic.h>

#define OPENED_SYMBOL "clsan_opened"

enum { OPENED_KEPT = 512, OPENED_LONGEST = 512 };

struct opened {
    atomic_uint count; /* path number i is at i % OPENED_KEPT */
    char paths[OPENED_KEPT][OPENED_LONGEST];
};
