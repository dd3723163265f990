/* Gets a program's source preprocessed as its driver would. Where a function fails, `refusal` has
 * the reason. */
#pragma once
#include "layer/objects/program.h"

/* False only if the source of an order is certainly complete in itself. */
bool includes_files(struct span order);

/* Source that includes files is preprocessed now, while they are as the driver will see them. */
struct build_inputs inputs_from_source(const struct program *program, cl_device_id device,
                                       const char *options, struct span headers);

/* Preprocesses each of `units` that is only an order. */
bool complete_units(struct device_context on, struct text *units, struct text *refusal);

/* Asks the driver about the names that were assumed undefined, and preprocesses again. False if it
 * defines none of them, or on failure, which leaves `units` as they were. */
bool amend_units(struct device_context on, struct text *units);

/* The rewriter's remarks on those topics of protocol/remarks.h, or NULL. */
json_t *remarks_on(struct program *program, cl_device_id device, const char *topics,
                   struct text *refusal);
