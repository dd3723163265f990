/* One view of clBuildProgram and clCompileProgram. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/program.h"

struct building {
    struct program *program; /* NULL unless the call will compile a source that clsan has */
    const char *options;     /* never NULL */
    struct text devices;     /* an array; empty without a program */
    cl_device_id first_device;
};

/* It is to be asked before the driver has the call, and its `devices` are to be freed. */
struct building building_of(const struct call *call);

/* Adds the hook to both functions. */
void hook_builds(enum phase phase, void (*hook)(struct call *));

/* Appends the name and the text of each header that the call gives, as fields. */
void add_given_headers(const struct call *call, struct text *list);

/* For an AROUND hook: call_continue with other options. */
void call_continue_with_options(struct call *call, const char *options);
