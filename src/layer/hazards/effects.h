/* What a command does to memory. */
#pragma once
#include "layer/call/call.h"
#include "layer/hazards/order.h"

/* A command on its way to the driver. */
struct enqueue {
    struct command *command;
    struct text ranges; /* of the host's memory that it uses: see host_ranges.h */
};

/* Adds the command's uses and ranges, before the driver has the call. */
void add_effects(struct call *call, struct enqueue *enqueue);
