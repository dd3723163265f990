/* Numbers the activities that spans belong to: see protocol/timing.h. */
#pragma once
#include "layer/call/launching.h"
#include "layer/timing/table.h"

/* The number of the activity with this key, or -1 if there is no room. `description` gets that of a
 * new one, which the caller completes and sends; or else NULL. */
int64_t activity_for(struct span key, enum activity_class class, const char *name,
                     json_t **description);

bool is_known_activity(struct span key);

/* Adds a launch's members to the description of its activity. */
void describe_launch(json_t *description, const struct launching *launch);
