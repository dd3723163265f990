/* A call in words, for --log-calls. The pointers among its arguments may be wild. */
#pragma once
#include "layer/call/call.h"

/* Appends the function's name, and each argument with its own. */
void add_call(struct text *out, const struct call *call);

/* For a call that is over: appends its result, and the events and counts that it gave back. */
void add_result(struct text *out, const struct call *call);
