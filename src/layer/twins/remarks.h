/* What the rewriter has to say of a program's source. */
#pragma once
#include "layer/objects/program.h"

/* Its remarks on those topics of protocol/remarks.h, or NULL with the reason in `refusal`. */
json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal);
