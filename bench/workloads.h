/* The arguments and ranges of the kernels that are timed. */
#pragma once
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

_Noreturn void fail(const char *condition);

struct workload {
    cl_context context;
    cl_kernel kernel;
    cl_uint argument_count, buffer_count;
    cl_mem buffers[8]; /* the first has the results */
    cl_uint dimensions;
    size_t range[2], group[2];
    /* Sets the arguments that change from launch to launch, if any do. */
    void (*advance)(const struct workload *workload, cl_uint launch);
};

/* For about `side` squared elements. A kernel that is not of hard.cl takes the arguments of
 * kernels.cl. */
struct workload make_workload(cl_context context, cl_kernel kernel, const char *name, size_t side);
