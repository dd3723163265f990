/* No OpenCL function takes more than 14 arguments, or any that is not an integer or a pointer. So
 * on the 64-bit ABIs of Linux and Windows one type passes them all on. */
#pragma once
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#define ANY_PARAMETERS                                                                        \
    void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i, void *j, \
        void *k, void *l, void *m, void *n
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef void *any_function(ANY_PARAMETERS);

/* A dispatch table, as an array of those. */
#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
enum { SLOTS = sizeof(cl_icd_dispatch) / sizeof(void *) };
