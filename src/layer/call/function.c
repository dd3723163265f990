#include "layer/call/function.h"

#include "layer/objects/command_buffer.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"
#include "layer/objects/kernel.h"

const struct handle_facts handle_types[HANDLE_TYPE_COUNT] = {
    [HANDLE_NONE] = {NULL, CL_INVALID_OPERATION},
    [HANDLE_PLATFORM] = {NULL, CL_INVALID_PLATFORM},
    [HANDLE_DEVICE] = {NULL, CL_INVALID_DEVICE},
    [HANDLE_CONTEXT] = {&context_class, CL_INVALID_CONTEXT},
    [HANDLE_QUEUE] = {&queue_class, CL_INVALID_COMMAND_QUEUE},
    [HANDLE_MEMORY] = {&memory_class, CL_INVALID_MEM_OBJECT},
    [HANDLE_SAMPLER] = {&sampler_class, CL_INVALID_SAMPLER},
    [HANDLE_PROGRAM] = {&program_class, CL_INVALID_PROGRAM},
    [HANDLE_KERNEL] = {&kernel_class, CL_INVALID_KERNEL},
    [HANDLE_EVENT] = {&event_class, CL_INVALID_EVENT},
    [HANDLE_COMMAND_BUFFER] = {&command_buffer_class, INVALID_COMMAND_BUFFER}};

const struct call_parameter *parameter_named(const struct function *function, const char *name)
{
    EACH_PARAMETER (parameter, function)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    return NULL;
}

const struct call_parameter *parameter_of_type(const struct function *function,
                                               enum handle_type type)
{
    EACH_PARAMETER (parameter, function)
        if (parameter->handle == type)
            return parameter;
    return NULL;
}
