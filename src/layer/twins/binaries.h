/* Keeps the binaries of twins in the cache, for drivers that would else compile them in each run.
 */
#pragma once
#include "base/fields.h"
#include "layer/objects/devices.h"

/* `key` has all that the binary depends on. This gives a program that is built, or NULL. */
cl_program load_binary(struct device_context on, struct span key, const char *options);

void keep_binary(struct device_context on, struct span key, cl_program program);
