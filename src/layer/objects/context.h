/* Contexts. */
#pragma once
#include "layer/objects/registry.h"

struct context {
    struct object object;
    atomic_bool has_foreign_memory; /* an extension has made memory that kernels can reach */
    struct text devices;            /* an array */
    unsigned version;               /* the platform's */
    atomic_size_t most_bytes;       /* that it may have now: see emulate/limits.c */
};

extern const struct object_class context_class;

/* 120 for "OpenCL 1.2 …". A text that does not say gives a number above every version. */
unsigned api_version(const char *text);

unsigned platform_version(cl_platform_id platform);

/* The largest answer of any of its devices to a query for a number or for bits. */
cl_ulong largest_answer(const struct context *context, cl_device_info name);
