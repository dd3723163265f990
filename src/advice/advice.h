/* The `performance` group: causes of slowness, worked out from a run's times once it has ended.
 * docs/kinds/performance.md has the thresholds. */
#pragma once
#include "supervise/supervise.h"

/* Prints the times if that is what the run was for, and adds the findings. */
void add_advice(struct run *run);
