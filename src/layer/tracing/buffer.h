/* The trace buffer of a session that only replays a capture to trace it: see supervise/tracing.c.
 */
#pragma once
#include "layer/twins/twin.h"

/* Makes it from the request, and sets it as that argument of a tracing twin's kernel. */
cl_int bind_trace_buffer(struct twin *twin, cl_kernel kernel, cl_uint index);
