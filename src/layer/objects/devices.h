/* What the layer asks the driver about a device, and about its queues and events. */
#pragma once
#include "layer/driver/driver.h"

/* A device as one context has it: where programs are built and memory is made. */
struct device_context {
    cl_context context;
    cl_device_id device;
};

/* Appends a string that a query gives, without its NUL. */
void add_device_text(struct text *text, cl_device_id device, cl_device_info name);

/* Appends what tells this device, and this version of its driver, from all others; and the
 * variables of the environment by which drivers are told to compile otherwise. */
void add_device_identity(struct text *text, cl_device_id device);

cl_device_svm_capabilities svm_abilities(cl_device_id device);
bool is_cpu(cl_device_id device);

/* Whether the real device has the extension, whatever --as-device hides from the program. */
bool has_native_extension(cl_device_id device, const char *name);

/* The devices that a call lists, or else the context's, as an array. */
struct text devices_meant(cl_context context, cl_uint count, const cl_device_id *listed);

/* For a queue that may not be tracked. */
cl_device_id device_of_queue(cl_command_queue queue);

bool is_nvidias(cl_device_id device);
bool is_out_of_order(cl_command_queue queue);

/* A command's state, or CL_INVALID_EVENT. */
cl_int event_state(cl_event event);

/* The device that a sub-device was cut from, or the device itself. */
cl_device_id root_device(cl_device_id device);

/* One of its times, in nanoseconds; or 0. */
int64_t event_time(cl_event event, cl_profiling_info name);

/* Releases one of clsan's own handles, unless that is NULL, and leaves it NULL. */
#define RELEASE(handle) ((void)((handle) && RELEASER_OF(handle)(handle)), (handle) = NULL)
#define RELEASER_OF(handle)                  \
    _Generic((handle),                       \
        cl_event: driver.clReleaseEvent,     \
        cl_mem: driver.clReleaseMemObject,   \
        cl_kernel: driver.clReleaseKernel,   \
        cl_program: driver.clReleaseProgram, \
        cl_command_queue: driver.clReleaseCommandQueue)
