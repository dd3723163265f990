/* What is said of a program's source when it is built. */
#pragma once
#include "layer/record/triage.h"

/* The rewriter's remarks on those topics of lint/remarks.h, or NULL with the reason in `refusal`.
 */
json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal);

/* Before a build: whether it needs what the device of --as-device lacks. If so, it is refused. */
bool refuses_build(struct program *program, cl_device_id device, const char *options);

/* After a build that succeeded: warns of what another driver may refuse. */
void doubt_build(struct program *program, cl_device_id device, const char *options);
