/* Captures launches. Whether one has an error is known only afterwards, so each is drafted first.
 */
#pragma once
#include "layer/call/launching.h"

/* Adds the other hooks that captures need, if there are to be any. */
void hook_captures(void);

/* NULL if this launch is not to be captured, or cannot be. It waits for what the launch waits for.
 */
struct recording *recording_begin(const struct launching *call);

/* Waits for the launch, and keeps or drops its capture. `event` is NULL if the launch failed. */
void recording_end(struct recording *recording, cl_event event);
