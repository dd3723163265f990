/* The threads that are not the program's: those that were started inside an OpenCL call, or by
 * such a thread. The preloaded library counts them, and the layer reads this symbol. */
#pragma once
#include <stdatomic.h>

#define THREADS_SYMBOL "clsan_threads"

struct threads {
    atomic_uint running, ever_started;
};
