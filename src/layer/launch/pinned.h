/* Host memory that a device can copy into by itself. A read into any other goes through a thread of
 * NVIDIA's driver, which adds 40 to 100 µs to each wait. Other drivers get none: to map it blocks,
 * and a launch may be made in a callback, on the thread that would have to do the mapping. */
#pragma once
#include "layer/objects/devices.h"

struct pinned {
    char *bytes;
    size_t size;
    cl_mem buffer;
    struct pinned_pool *pool;
    struct pinned *next;
};

/* At least `size` bytes; or NULL, as when the context has its share. */
struct pinned *pinned_take(struct device_context on, size_t size);

void pinned_give_back(struct pinned *block);

/* Frees the context's pinned memory, unless some of it is in use. */
void free_idle_pinned(cl_context context);
