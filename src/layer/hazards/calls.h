/* Tells the order graph what each of the program's calls means for it. */
#pragma once
#include "layer/api/call.h"
#include "layer/hazards/hangs.h"

/* What is carried from before the driver has a call to after it. Zero-initialise one. */
struct passage {
    struct command *command; /* held, or NULL: the one that the call enqueues */
    struct text loans;
    struct waiter waiter;
};

/* For a call that is about to be passed on. It may yet withhold it. */
void order_before(struct call *call, struct passage *passage);

/* Leaves the command in `passage`, for the caller to drop. */
void order_after(const struct call *call, struct passage *passage);
