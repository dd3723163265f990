/* For a hook that answers a clGet…Info itself. */
#pragma once
#include "layer/call/call.h"

/* Gives the program these bytes as the driver would, and sets the call's status. */
void answer_query(struct call *call, struct span bytes);
