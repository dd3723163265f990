/* Notes which call each thread is in, and which launches are in flight, for the command to tell of
 * a crash: see protocol/in_flight.h. */
#pragma once
#include "layer/call/launching.h"

/* Takes a slot for this process, if it is free. */
bool claim_slot(_Atomic int32_t *owner);

/* It is in flight until the program waits for its queue. */
void note_in_flight(const struct launching *launching);
