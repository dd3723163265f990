/* The device of --as-device, and what makes the real driver's compiler see OpenCL C as that one
 * does. Without a device profile, the functions add nothing. */
#pragma once
#include "layer/objects/registry.h"

/* What is added to a program can be told from its own text by these. */
#define PROLOGUE_START "/* as "
#define PROLOGUE_END "\n#line 1\n"
#define OPTIONS_MARK " -D__clsan_dialect"

/* With this option, a source that has the prologue does not build. */
#define FAILING_OPTION " -D__clsan_lacks"

/* NULL without --as-device. */
const struct profile *emulated_profile(void);

/* Appends lines for the top of a source, which take away the macros that the profile lacks. */
void add_prologue(cl_context context, struct text *source);

/* Appends the names of the macros that the prologue takes away, with spaces. */
void add_hidden_macros(cl_device_id device, struct text *names);

/* Appends the program's options, which may be NULL, and those for the profile's language. */
void add_emulation_options(const char *given, struct text *options);
