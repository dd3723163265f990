#include "layer/call/function.h"

#include "layer/objects/context.h"
#include "layer/objects/handles.h"
#include "layer/objects/kernel.h"

const struct object_class *class_of_handle(enum handle_type type)
{
    static const struct object_class *const classes[HANDLE_TYPE_COUNT] = {
        [HANDLE_CONTEXT] = &context_class, [HANDLE_QUEUE] = &queue_class,
        [HANDLE_MEMORY] = &memory_class,   [HANDLE_SAMPLER] = &sampler_class,
        [HANDLE_PROGRAM] = &program_class, [HANDLE_KERNEL] = &kernel_class,
        [HANDLE_EVENT] = &event_class};
    return classes[type];
}

cl_int invalid_handle_code(enum handle_type type)
{
    static const cl_int codes[HANDLE_TYPE_COUNT] = {
        [HANDLE_NONE] = CL_INVALID_OPERATION,      [HANDLE_PLATFORM] = CL_INVALID_PLATFORM,
        [HANDLE_DEVICE] = CL_INVALID_DEVICE,       [HANDLE_CONTEXT] = CL_INVALID_CONTEXT,
        [HANDLE_QUEUE] = CL_INVALID_COMMAND_QUEUE, [HANDLE_MEMORY] = CL_INVALID_MEM_OBJECT,
        [HANDLE_SAMPLER] = CL_INVALID_SAMPLER,     [HANDLE_PROGRAM] = CL_INVALID_PROGRAM,
        [HANDLE_KERNEL] = CL_INVALID_KERNEL,       [HANDLE_EVENT] = CL_INVALID_EVENT};
    return codes[type];
}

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
