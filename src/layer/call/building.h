/* One view of clBuildProgram and clCompileProgram. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/program.h"

struct building {
    struct text devices;     /* an array; empty without a program */
    struct program *program; /* NULL unless the call will compile a source that clsan has */
    const char *options;     /* never NULL */
};

static inline void building_free(struct building *building)
{
    text_free(&building->devices);
}
#define SCOPED_BUILDING __attribute__((cleanup(building_free))) struct building

/* It is to be asked before the driver has the call. */
struct building building_of(const struct call *call);

/* Adds the hook to both functions. */
#define hook_builds(phase, hook) HOOK_EACH(phase, IS_BUILD, hook)

/* Appends the name and the text of each header that the call gives, as fields. */
void add_given_headers(const struct call *call, struct text *list);
