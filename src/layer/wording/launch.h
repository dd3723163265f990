/* The "launch" of a finding: its number, its range and its arguments. */
#pragma once
#include "layer/plan/plan.h"

/* Appends the bytes of the arguments that are passed by value, end to end, since the program may
 * set others before the launch is over. The caller has the kernel's lock. */
void keep_values(const struct plan *plan, struct text *values);

/* `values` are from keep_values. They are NULL if the twin did not run, and the arguments are then
 * left out. */
void add_launch(json_t *finding, unsigned long long number, const struct plan *plan,
                const struct text *values);

/* The same with the arguments as they are set now. The caller has the kernel's lock. */
void add_current_launch(json_t *finding, unsigned long long number, const struct plan *plan);
