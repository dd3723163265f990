/* The cl_kernel that is launched in place of one of the program's, on one device. It is made of
 * the variant that the latest launch needed. Zero-initialise one to begin. */
#pragma once
#include "layer/twins/variants.h"

struct twin_kernel {
    const struct variant *variant;
    cl_kernel handle;     /* NULL if there is none */
    size_t largest_group; /* that the driver has needed room made for */
};

/* Makes it serve `needs`. Gives NULL, or why there is no handle. */
const char *twin_kernel_choose(struct twin_kernel *kernel, struct twin *twin, const char *name,
                               struct needs needs);

/* The checks take registers, and NVIDIA's driver refuses a group that needs more than it has unless
 * its compiler is given the limit. True if it is worth choosing again. */
bool twin_kernel_make_room(struct twin_kernel *kernel, const struct twin *twin, cl_device_id device,
                           const size_t local[3]);

void twin_kernel_clear(struct twin_kernel *kernel);
