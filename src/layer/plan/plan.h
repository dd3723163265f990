/* Decides which objects of a launch need a trail, and lays the trails out: see device/shadows.h. */
#pragma once
#include "layer/launch/launch.h"

/* For a launch whose arguments and footprints are known. It sets `trails` and the local part of
 * `unsets`, and leaves a plan that lacks only its epoch. */
void plan_trails(struct launch *launch, const struct stand_in *stand_in);

/* Gives the list of SVM ranges their trails. */
void plan_ranges(const struct launch *launch, struct text *ranges);

/* Takes the trail, and sets it and the plan as the two arguments from `index` on. */
cl_int bind_trails(struct launch *launch, cl_kernel kernel, cl_uint index, cl_command_queue queue);
