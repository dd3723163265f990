/* Holds a range of the host's memory against the variable that it begins in. */
#pragma once
#include <jansson.h>
#include <stdbool.h>

/* The finding has the name of a call for its message, and a "range" of {module, offset, in_frame,
 * size}. The offset is the range's own or, if `in_frame` is not 0, that of a return address.
 *
 * Gives whether the range runs past the end of its variable, and then completes the finding. */
bool describe_overrun(json_t *finding);
