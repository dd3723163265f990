/* For a hook that answers a clGet…Info itself. */
#include "layer/call/call.h"

void answer_query(struct call *call, struct span bytes)
{
    const struct call_parameter *last = last_parameter(call->function);
    void *value = call_pointer(call, last - 1);
    size_t *needed = call_pointer(call, last);
    const bool fits = !value || call_number(call, last - 2) >= bytes.length;
    call->status = fits ? CL_SUCCESS : CL_INVALID_VALUE;
    if (fits && value && bytes.length)
        memcpy(value, bytes.bytes, bytes.length);
    if (fits && needed)
        *needed = bytes.length;
}
