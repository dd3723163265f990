/* One launch of one kernel, which needs nothing but OpenCL and the C library. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <stddef.h>

struct launch_unit {
    const char *file, *options;
};

struct launch_memory {
    const char *name;
    size_t size;
    cl_mem_flags flags;
    int is_svm;
    cl_mem_object_type image_type; /* 0 unless it is an image */
    cl_image_format format;
    size_t lengths[3];
    const char *scalar;         /* what it is made of, such as "f32" */
    const char *before, *after; /* files; either may be NULL */
};

enum launch_kind { LAUNCH_VALUE, LAUNCH_LOCAL, LAUNCH_NULL, LAUNCH_MEMORY, LAUNCH_SAMPLER };

struct launch_argument {
    enum launch_kind kind;
    size_t size;
    const char *bytes; /* of a value */
    size_t memory, offset;
    cl_mem_flags flags;
    cl_uint normalized, addressing, filter;
};

struct launch_plan {
    const char *device; /* its name */
    size_t unit_count, memory_count, argument_count;
    const struct launch_unit *units;
    const char *link_options; /* NULL for one unit that is built whole */
    const char *kernel;       /* NULL if the program is only built */
    cl_uint dimensions;
    size_t offset[3], global[3], local[3]; /* the local size is 0 for the driver's choice */
    int runs_on_zeros; /* else a launch whose memory has no files is only started */
    const struct launch_memory *memory;
    const struct launch_argument *arguments;
};

/* Any of these may be NULL. The stages are "build", "start", "run" and "read". Most drivers tell of
 * "run" late, so "sent" stands for it once such a driver has taken the launch. */
struct launch_observer {
    void (*reached)(const char *stage);
    void (*has_result)(size_t memory, const void *bytes, size_t size);
};

/* Gives their count. Devices are numbered in this order. */
size_t launch_list_devices(cl_device_id *devices, size_t room);

/* With a `number` below 0, it takes the device of the plan's name, or else the first. If anything
 * fails, it says so and exits with 1. */
void launch_run(const struct launch_plan *plan, long number, struct launch_observer observer);
