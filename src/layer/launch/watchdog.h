/* Launches that take too long, or do not get to their end. */
#pragma once
#include "layer/launch/launch.h"

/* The most by which those checks are known to slow a kernel. */
double slowdown_of(const struct shadows *shadows, const struct variant *variant);

/* For a launch that has its fault buffer: whether its twin's last one was brief; and whether it is
 * one of a stream of such, which can be timed together. */
bool is_brief(const struct launch *launch);
bool may_go_untimed(const struct launch *launch);

/* For one that has not ended, from the layer's thread. It names a launch that has passed
 * --watchdog, and stops one that has passed --kernel-timeout. `is_oldest` says that no earlier
 * launch is unfinished. */
void watch_time(struct launch *launch, bool is_oldest);

/* For one that has ended with that status, after its faults have been told. */
void judge_ending(struct launch *launch, cl_int status);

/* Whether its device would kill it, were it that many times slower. */
bool may_meet_watchdog(const struct launch *launch, double slowdown);
