/* Before the driver's compiler gets work, that work is put where the command finds it if the
 * process dies: see protocol/in_flight.h. No memory object's data is copied for this. */
#pragma once
#include "layer/call/launching.h"

/* Gives NULL if the work cannot be described. */
struct compilation *build_begins(struct program *program, cl_device_id device, bool compiles_only);

/* Takes NULL. */
void compilation_ends(struct compilation *compilation);

/* The launch that a thread is in. */
struct current_launch {
    const struct launching *launching;
    struct compilation *compilation;
    struct current_launch *outer; /* a callback may launch within a launch */
};

/* Some drivers compile when a kernel is first launched with a local size. True for such a launch,
 * whose event the second then needs. It takes NULL for a launch that failed. */
bool launch_begins(struct current_launch *launch, const struct launching *launching);
void launch_ends(struct current_launch *launch, cl_event event);

/* The `compile_listener` of twins/compile.h. */
bool twin_build_begins(void);
void twin_build_ends(void);
