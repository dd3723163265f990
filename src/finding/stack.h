/* The host's stack in a finding. Its addresses are turned into lines only if it is reported. */
#pragma once
#include "os/stack.h"

#include <jansson.h>
#include <stdbool.h>

/* [{module, offset}], less the frames of clsan and of the loader. */
json_t *stack_json(const struct stack *stack);
