/* The sources of the programs whose kernels were timed. */
#pragma once
#include <jansson.h>

/* Takes a recipe of protocol/timing.h out of the cache, which may end with the session. Its source
 * and included files are added to `texts`, as keys. */
void keep_recipe(const char *key, json_t *texts);

/* The survey of a launch, from its message; or NULL. */
json_t *survey_launch(const json_t *launch);
