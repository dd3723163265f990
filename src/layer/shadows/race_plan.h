/* Decides which objects of a launch need a race shadow, and lays those out. It asks nothing of the
 * driver. */
#pragma once
#include "layer/shadows/shadows.h"

/* It sets `race_regions` and the local part of `init_regions`, since a race shadow also tells what
 * is set in local memory. The layout then lacks only its epoch and its arguments' places. */
void plan_race_shadows(struct shadows *shadows, const struct plan *plan);

/* Leaves a layout with no race shadow, for that reason. */
void drop_race_shadows(struct shadows *shadows, const char *reason);

/* Gives each argument's layout its offset in the whole of its memory. */
void add_argument_places(struct shadows *shadows, const struct plan *plan);

/* Gives a list of `struct clsan_range` their race shadows. */
void add_svm_shadows(const struct shadows *shadows, struct text *ranges);

/* The offset in the whole of an argument's memory at which its race shadow starts, or 0. */
size_t race_shadow_start(const struct shadows *shadows, const struct launch_argument *argument);
