/* What a command does to memory. */
#pragma once
#include "layer/call/call.h"
#include "layer/hazards/order.h"

/* Adds the command's uses and ranges, before the driver has the call. */
void add_effects(struct call *call, struct command *command);
