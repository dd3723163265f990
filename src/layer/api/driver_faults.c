/* Calls that the specification allows, and that NVIDIA's driver has been seen to crash on. It gets
 * them in another form that means the same, since a later driver may be mended. */
#include "layer/call/call.h"
#include "layer/call/findings.h"
#include "layer/objects/devices.h"

static void tell(const struct call *call, const char *given, const char *hint)
{
    json_t *finding = finding_new("non-portable", SEVERITY_WARNING,
                                  "%s is given %s, on which NVIDIA's driver can crash",
                                  call->function->name, given);
    finding_set(finding, "hint", "%s; clsan has done so", hint);
    send_at_call(finding, NULL);
}

static void make_sampler(struct call *call, const struct clCreateSamplerWithProperties_args *args)
{
    static const cl_sampler_properties none[] = {0};
    struct clCreateSamplerWithProperties_args mended = *args;
    SCOPED struct text devices = {0};
    if (!args->sampler_properties && args->objects.context)
        QUERY_BYTES(&devices, clGetContextInfo, args->context, CL_CONTEXT_DEVICES);
    if (devices.length && is_nvidias(*(cl_device_id *)devices.bytes)) {
        tell(call, "NULL for its properties", "give an empty list, {0}");
        mended.sampler_properties = none;
    }
    call_continue_with(call, &mended);
}

static void launch(struct call *call, const struct clEnqueueNDRangeKernel_args *args)
{
    static const size_t nothing[3] = {0};
    if (args->global_work_size || !args->objects.command_queue ||
        !is_nvidias(device_of_queue(args->command_queue))) {
        call_continue(call);
        return;
    }
    struct clEnqueueNDRangeKernel_args mended = *args;
    tell(call, "NULL for its global size", "give sizes of 0");
    mended.global_work_size = nothing;
    call_continue_with(call, &mended);
}

void observe_driver_faults(void)
{
    if (!(session->settings.checks & GROUP_API))
        return;
    AROUND(clCreateSamplerWithProperties, make_sampler);
    AROUND(clEnqueueNDRangeKernel, launch);
}
