#include "layer/call/answer.h"

#include <string.h>

void answer_query(struct call *call, struct span bytes)
{
    const struct call_parameter *last = last_parameter(call->function);
    void *value = call_pointer(call, last - 1);
    size_t *needed = call_pointer(call, last);
    call->status =
        value && call_number(call, last - 2) < bytes.length ? CL_INVALID_VALUE : CL_SUCCESS;
    if (call->status == CL_SUCCESS && value && bytes.length)
        memcpy(value, bytes.bytes, bytes.length);
    if (call->status == CL_SUCCESS && needed)
        *needed = bytes.length;
}
