/* What is known of a launch before it runs, from its range and its arguments. */
#pragma once
#include "layer/launch/launch.h"

/* Leaves in the stand-in which claims hold, and gives each argument its footprint. The arguments
 * have been surveyed. False for lack of memory. */
bool foresee(struct launch *launch, struct stand_in *stand_in);

/* The footprint of each of a kernel's arguments, as they are set now; or NULL. They last while the
 * caller has the kernel's lock. */
const struct footprint *launch_footprints(struct kernel *kernel, cl_device_id device,
                                          const struct range *range);
