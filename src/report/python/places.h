/* Moves a finding's places from the text that a Python program passed to where it has that text. */
#pragma once
#include "base/json.h"

/* For a finding of the layer's; it does nothing unless that has an "origin". A place that is moved
 * keeps its former line as "passed_line". This also sets "package": see packages.h. */
void place_in_python(json_t *finding);
