/* The built-in functions that an expression may call. */
#pragma once
#include "debug/value.h"

enum { MOST_CALL_ARGUMENTS = 3 };

struct value call_builtin(struct evaluation *evaluation, const char *name,
                          const struct value *arguments, size_t count);
