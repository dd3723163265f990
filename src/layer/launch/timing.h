/* Launches that take too long, or do not get to their end. */
#pragma once
#include "layer/launch/launch.h"

/* Before the driver has it. */
void start_timing(struct launch *launch);

/* Whether it is one of a stream of brief launches, which can be timed together. */
bool may_go_untimed(const struct launch *launch, const struct stand_in *stand_in);

/* For one that has not ended, from the watching thread. It stops a launch that has passed
 * --kernel-timeout. `is_oldest` says that no earlier launch is unfinished. */
void watch_time(struct launch *launch, bool is_oldest);

/* For one that has ended with that status, after its faults have been told. */
void judge_ending(struct launch *launch, cl_int status);
