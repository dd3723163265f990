/* A kernel's parameters, as the rewriter parsed them. */
#pragma once
#include "layer/objects/kernel.h"
#include "protocol/manifest.h"

/* One for each of the kernel's arguments, which last as long as it does; or NULL if they are not
 * known. */
const struct parameter *parameters_of(struct kernel *kernel);

/* NULL if it is not known, or if there is none. */
static inline const struct parameter *parameter_of(struct kernel *kernel, size_t index)
{
    const struct parameter *all = parameters_of(kernel);
    return all && index < kernel->count ? &all[index] : NULL;
}

/* Makes sure that the parse assumed nothing wrong of the driver's macros. That takes a build, so it
 * is for just before an accusation. False if the parameters have changed. */
bool confirm_parameters(struct kernel *kernel);
