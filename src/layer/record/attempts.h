/* Before the driver's compiler gets work, that work is put where the command finds it if the
 * process dies: see protocol/whereabouts.h. No memory object's data is copied for this. */
#pragma once
#include "layer/record/triage.h"

void attempts_live_in(const char *session_folder);

/* Gives NULL if the work cannot be described. */
struct attempt *attempt_build(struct program *program, cl_device_id device, bool compiles_only);

/* Takes NULL. */
void attempt_end(struct attempt *attempt);

struct watched_launch {
    const struct launching *launching;
    struct attempt *attempt;
    struct watched_launch *outer; /* a callback may launch within a launch */
};

/* Some drivers compile when a kernel is first launched with a local size. True for such a launch,
 * whose event the second then needs. It takes NULL for a launch that failed. */
bool attempt_launch_begin(struct watched_launch *watched, const struct launching *launching);
void attempt_launch_end(struct watched_launch *watched, cl_event event);

/* These go around the building of the twin for this thread's launch. The first is false if that
 * twin has crashed this driver's compiler before. */
bool attempt_twin_begin(void);
void attempt_twin_end(void);
