/* A call's arguments, by their parameters' data. */
#include "layer/call/call.h"

cl_ulong call_number(const struct call *call, const struct call_parameter *parameter)
{
    cl_uint narrow = 0;
    cl_ulong wide = 0;
    if (parameter && parameter->size == sizeof narrow)
        memcpy(&narrow, (const char *)call->args + parameter->offset, sizeof narrow);
    else if (parameter)
        memcpy(&wide, (const char *)call->args + parameter->offset, sizeof wide);
    return narrow | wide;
}

/* The arguments lie in the entry point's frame, or in a hook's, so they can be written. */
void call_replace(struct call *call, const struct call_parameter *parameter, const void *value)
{
    memcpy((char *)call->args + parameter->offset, value, parameter->size);
}

cl_command_queue call_queue(const struct call *call)
{
    const struct call_parameter *first = call->function->parameters;
    return first->handle == HANDLE_QUEUE ? call_pointer(call, first) : NULL;
}

bool call_blocks(const struct call *call)
{
    return call_number(call, parameter_with(call->function, ROLE_BLOCKING));
}

cl_event *call_event(const struct call *call)
{
    return call_pointer(call, parameter_with(call->function, ROLE_EVENT));
}

struct wait_list call_wait_list(const struct call *call)
{
    const struct call_parameter *list = parameter_with(call->function, ROLE_WAIT_LIST);
    return list ? (struct wait_list){(cl_uint)call_number(call, list - 1), call_pointer(call, list)}
                : (struct wait_list){0};
}
