// The one device that an application runs on, and its limits.
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>

// From --device and --memory.
extern struct device_wishes {
    const char *name;
    size_t mebibytes;
} device_wishes;

extern struct device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; // in order
    char name[256];
    bool is_cpu, has_double;
    bool has_vectors; // whether one work-item can use vector instructions
    size_t units, largest_group, local_bytes;
    size_t memory;         // what the application may fill
    size_t largest_buffer; // at most 1 GiB, so that an `int` can index it
} device;

void device_open(void);
void device_close(void);
void devices_print(FILE *stream);

// The bytes that each of `buffers` buffers may have, if all are to be on the device together.
size_t device_share(size_t buffers);

#define DEVICE_INFO(id, what, type) (*(type *)device_query(id, what, sizeof(type), &(type){0}))
void *device_query(cl_device_id id, cl_device_info what, size_t size, void *value);
