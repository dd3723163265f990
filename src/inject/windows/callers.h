/* A few return addresses, at a price that each free() can pay. */
#pragma once
#include "inject/quarantine.h"

/* Fills in `freed_by`, from the return address that is at `first` in this thread's stack on. */
void note_callers(struct slot *slot, void *const *first);
