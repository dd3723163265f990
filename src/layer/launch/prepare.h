/* Gets the twin ready for a launch. */
#pragma once
#include "layer/launch/launch.h"

/* Gives the launch its plan, its shadows and its fault buffer, and leaves the planner's twin kernel
 * with all of its arguments set. The result is NULL, or why it could not. The caller has the
 * kernel's lock. */
const char *prepare_launch(struct launch *launch, struct planner *planner, cl_command_queue queue);
