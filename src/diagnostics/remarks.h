/* Turns the rewriter's remarks into findings, for `clsan lint` and for the layer. */
#pragma once
#include "finding/finding.h"
#include "limits/profile.h"
#include "protocol/remarks.h"

/* Appends the `macros` of protocol/rewriting.h for a device with those abilities. */
void write_macros(const char *abilities, int device_version, int version, struct text *macros);

/* The option, if any, that lets a compiler assume that there is no NaN or infinity. */
const char *finite_math_option(const char *options);

/* What every device has, in the form of a profile's abilities. */
extern const char basic_abilities[];

/* Whether a TOPIC_NEED is for an ability that the profile lacks. */
bool is_unmet(const json_t *remark, const struct profile *profile);

json_t *finding_of_remark(const char *kind, enum severity severity, const json_t *remark);

/* Gives a `non-portable` finding for each option that the specification does not list. */
json_t *doubt_options(const char *options);
