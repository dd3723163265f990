/* Getting in under a loader that is linked into the program.
 *
 * Such a loader makes each call through the table that a driver's objects begin with. So the
 * layer's functions are written into that table, and the layer is given a table that leads to the
 * driver's own. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define LIST_PLATFORMS "clIcdGetPlatformIDsKHR"

/* It takes a driver's clGetExtensionFunctionAddress. One thread at a time may call it. */
void enter_driver(void *(*look_up)(const char *name));

/* Each system has these. The first loads the layer, and gives one of its exports or NULL. */
void *layer_export(const char *name);
bool make_writable(void *start, size_t size);
