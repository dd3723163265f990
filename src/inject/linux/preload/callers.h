/* The modules on this thread's stack. */
#pragma once
#include <stdbool.h>

/* Whether `test` holds for the path of one of the innermost `most`. The executable's is empty. */
bool has_caller(bool (*test)(const char *path), unsigned most);

/* Whether a shared OpenCL loader or the layer is among them. */
bool is_inside_opencl(void);
