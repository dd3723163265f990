/* Programs, and what each was built from on each device. */
#pragma once
#include "layer/objects/devices.h"
#include "layer/objects/registry.h"
#include "os/thread.h"

/* What a twin can be made from. */
struct build_inputs {
    struct text refusal; /* why there can be no twin, or nothing */
    bool is_linked;      /* by clLinkProgram */
    struct text link_options;
    struct text
        units; /* see protocol/rewriting.h; one with only an order is not preprocessed yet */
};

void build_inputs_free(struct build_inputs *inputs);
#define SCOPED_INPUTS __attribute__((cleanup(build_inputs_free))) struct build_inputs

/* Inputs of which no twin can be made. */
static inline struct build_inputs refused_inputs(const char *reason)
{
    return (struct build_inputs){.refusal = text_new("%s", reason)};
}

struct build {
    cl_device_id device;
    struct build_inputs inputs;
    struct text twins; /* held objects: see twins/twin.h */
    struct build *next;
};

struct program {
    struct object object;
    cl_context context;
    bool has_source;
    struct text source, file; /* `file` is the one that the source was read from, if known */
    _Atomic uint64_t hash;    /* for timing/: tells its source and options from all others */
    uint64_t origin;          /* or 0: see protocol/python.h */
    struct os_lock lock;      /* of `builds` */
    struct build *builds;
};

extern const struct object_class program_class;

/* Held, and not yet published; or NULL. */
struct program *program_new(cl_context context);

/* Whether a build would compile its source: a program with kernels cannot be built again, and keeps
 * the twins that they use. It takes NULL. */
static inline bool program_is_buildable(const struct program *program)
{
    return program && program->has_source && !program->object.dependents;
}

/* The build that serves `device`, or NULL. The caller has the lock. */
struct build *program_build(const struct program *program, cl_device_id device);

/* A copy of the inputs for `device`, or inputs that refuse. `program` may be NULL. */
struct build_inputs program_inputs(struct program *program, cl_device_id device);

/* Replaces the inputs for `device`, and takes the new ones. */
void program_set_inputs(struct program *program, cl_device_id device, struct build_inputs inputs);
