// Building kernels, and launching them in pieces that no watchdog minds.
//
// A kernel's first two parameters are `int first, int end`. Its work-item does item number
// `first + get_global_id(0)`, unless that is `end` or more. `first` is a multiple of the group
// size.
#pragma once

#include "common/messages.h"

#include <CL/cl.h>

struct kernel {
    cl_kernel handle;
    size_t group;  // work-items in a group: a power of two, which the caller may lower
    double budget; // operations in one launch; it follows the device's measured speed
};

cl_program program_build(const char *source, const char *options, ...) PRINTF_LIKE(2);
struct kernel kernel_make(cl_program program, const char *name);

// Takes a kernel that was never made too.
void kernel_release(struct kernel *kernel);

struct work {
    size_t items;
    size_t cost;  // roughly, the operations of one item
    double share; // of the whole job, for the progress line
};

struct argument {
    size_t size;
    const void *value;
};
// clang-format off
#define VALUE(variable) {sizeof(variable), &(variable)}
#define INT(number) {sizeof(cl_int), &(cl_int){(cl_int)(number)}}
#define FLOAT(number) {sizeof(cl_float), &(cl_float){(cl_float)(number)}}
#define LOCAL(bytes) {bytes, NULL}
// clang-format on

// Does all the items, and waits for them. The arguments are those after `first` and `end`.
#define LAUNCH(kernel, work, ...) \
    kernel_launch(kernel, work, (const struct argument[]){__VA_ARGS__, {0, NULL}})
void kernel_launch(struct kernel *kernel, struct work work, const struct argument *arguments);
