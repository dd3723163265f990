/* Turns a launch's records into findings. */
#pragma once
#include "layer/launch/launch.h"

/* For a launch that is over. */
void tell_faults(struct launch *launch);

/* For one that still runs, where the host can see its fault buffer. A record is told the second
 * time that it is seen, when its facts are certainly written. */
void tell_faults_so_far(struct launch *launch);

/* Adds the place of the loop that had gone round most often when the launch was stopped, if any. */
void add_longest_loop(json_t *finding, const struct launch *launch);
