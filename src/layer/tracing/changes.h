/* When each memory object was last given to a command that may change it, on a clock of its own.
 * That tells whether an object still holds what a launch began with. */
#pragma once
#include "layer/plan/plan.h"

/* Gives the launch's time. `plan` is NULL where no twin runs; then the caller does not have the
 * kernel's lock, and `kernel` is NULL if it is not known. */
uint64_t note_launch_changes(struct kernel *kernel, const struct plan *plan);

uint64_t last_change_of(struct memory *memory);
