/* Makes the real driver's compiler see OpenCL C as the device of --as-device does. Without a
 * profile, these add nothing. */
#pragma once
#include "layer/record/triage.h"

/* With this option, a source that has the prologue does not build. */
#define FAILING_OPTION " -D__clsan_lacks"

/* Appends lines for the top of a source, which take away the macros that the profile lacks. */
void add_prologue(cl_context context, struct text *source);

/* Appends the names of the macros that the prologue takes away, with spaces. */
void add_hidden_macros(cl_device_id device, struct text *names);

/* Appends the program's options, and those that choose the profile's language. */
void add_dialect_options(const char *given, struct text *options);

/* clCreateProgramWithSource with the prologue, and the queries that leave out what was added. */
cl_program create_in_dialect(cl_context context, cl_uint count, const char **strings,
                             const size_t *lengths, cl_int *status);
void hook_dialect(cl_icd_dispatch *table);
