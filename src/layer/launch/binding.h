/* Gives a twin the program's arguments, and the words that say what each one may reach. Each
 * function gives NULL, or why it could not. The caller has the kernel's lock. */
#pragma once
#include "layer/launch/launch.h"
#include "layer/twins/variants.h"

/* Fills in the launch's `arguments`. */
const char *survey_arguments(struct launch *launch, struct stand_in *stand_in);

/* Then sets all of the stand-in's arguments, and takes its report and its shadows. */
const char *bind_arguments(struct launch *launch, const struct variant *variant, cl_kernel stand_in,
                           cl_command_queue queue);
