/* What the command needs to know of a launch, to give advice on it when the program has ended. */
#pragma once
#include "layer/call/launching.h"

/* Adds a launch's members to the description of its activity. */
void describe_launch(json_t *description, const struct launching *launch);
