/* What all of the layer shares: the way down to the driver, and the way in for each family of
 * calls.
 *
 * The layer is a guest. It never exits or aborts, and never waits for a command of the program's.
 */
#pragma once
#include "layer/driver/driver.h"
#include "layer/objects/unseen.h"
#include "protocol/session.h"

/* Each puts its functions into `table`. They call down through `driver`. */
void hook_user_events(cl_icd_dispatch *table);
void hook_handles(cl_icd_dispatch *table);

/* Each puts its functions in front of all that is in `table`. The first is given `driver`. */
void hook_rules(cl_icd_dispatch *table);

void watch_leaks(void);
