/* A recorded launch keeps the arguments that its kernel had, so it gets a kernel of its own. */
#pragma once
#include "layer/call/call.h"
#include "layer/objects/command_buffer.h"

/* False if that cannot be made. `original` may be NULL. */
bool copy_kernel(struct command_buffer *buffer, struct recorded_command *command,
                 struct kernel *original);

/* Follows a change that the driver has accepted. */
void update_launches(struct call *call, const struct clUpdateMutableCommandsKHR_args *args);
