/* Whether a finding is one that its user cannot mend, since it lies in an installed package. */
#pragma once
#include "base/json.h"

/* If so, sets the "package" of a finding of the layer's, and adds a note. `made_at` is the stack at
 * which the kernel's program was made, and `paths` are the files of the finding's places. */
void blame_package(json_t *finding, const json_t *made_at, const json_t *paths);
