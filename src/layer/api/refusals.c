/* Refusals that any call may meet. */
#include "layer/api/rules.h"
#include "layer/objects/usage.h"

SHARED_RULE(EXPLAINS, true, explain_no_compiler)
{
    if (call->status == CL_COMPILER_NOT_AVAILABLE || call->status == CL_LINKER_NOT_AVAILABLE)
        PAST_LIMIT(call->status, "give it a binary",
                   "needs a compiler or a linker, which the device lacks");
}

/* These functions give CL_INVALID_OPERATION only for want of an optional feature. */
SHARED_RULE(EXPLAINS, true, explain_missing_feature)
{
    const struct function *function = call->function;
    if (call->status != CL_INVALID_OPERATION)
        return;
    if (IS(clGetHostTimer) || IS(clGetDeviceAndHostTimer))
        PAST_LIMIT(call->status, "CL_PLATFORM_HOST_TIMER_RESOLUTION is 0 where it has not",
                   "needs a platform that has a host timer");
    if (IS(clSetDefaultDeviceCommandQueue) || IS(clSetCommandQueueProperty))
        PAST_LIMIT(call->status, "", "asks for a change that the device does not offer");
    if (IS(clEnqueueNativeKernel))
        PAST_LIMIT(call->status, "see CL_DEVICE_EXECUTION_CAPABILITIES",
                   "needs a device that runs native kernels");
    if (IS(clCreateProgramWithIL))
        PAST_LIMIT(call->status, "see CL_DEVICE_IL_VERSION",
                   "needs a device that takes an intermediate language");
    if (IS(clSetProgramReleaseCallback))
        PAST_LIMIT(call->status, "it is deprecated, and optional from OpenCL 3.0 on",
                   "needs a device that has destructors of program-scope variables");
}

/* Only some drivers let a program use an object that lives on for the sake of another. An event
 * lives on for its callback, which is given it and is not to blame. */
SHARED_RULE(EXPLAINS, true, explain_released)
{
    EACH_PARAMETER (parameter, call->function) {
        const struct object *object = call_object(call, parameter);
        if (!object || object->references ||
            call->status != handle_types[parameter->handle].invalid)
            continue;
        call->verdict->is_harmless |= object->class == &event_class;
        describe_released(call, call->status, object->class->name, object->handle);
    }
}

/* Drivers allocate at an object's first use, so the call that fails is seldom the cause. */
SHARED_RULE(EXPLAINS, true, explain_exhaustion)
{
    const struct context *context = context_of_call(call);
    if (!context || call->status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return;
    const struct usage all = usage_of(&context->object);
    const cl_ulong room = largest_answer(context, CL_DEVICE_GLOBAL_MEM_SIZE);
    json_t *finding =
        PAST_LIMIT(call->status, "",
                   "finds no memory left: the context has %zu memory object%s of %zu MiB in all, "
                   "and the device has %llu MiB",
                   all.count, plural(all.count), all.bytes >> 20, (unsigned long long)room >> 20);
    if (all.bytes < room / 2)
        set_hint(finding,
                 "this context has under half of the device's memory; other contexts, other "
                 "programs and clsan's own checks use it too");
    if (all.count)
        finding_add_note(finding, &all.made, "the largest, of %zu bytes, was made at", all.largest);
}
