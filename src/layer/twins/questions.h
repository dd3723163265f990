/* Asks a driver's compiler for the types of the built-ins and constants that only it knows. */
#pragma once
#include "base/fields.h"
#include "layer/objects/devices.h"

/* Puts the answers to the rewriter's questions about `wanted`, the first field of a "rewrite"
 * request, in the units. False if none was answered. */
bool answer_questions(struct device_context on, struct span wanted, struct text *units);
