/* Fails a call as the device of --as-device would, and launches within that device's limits. */
#include "layer/call/findings.h"
#include "layer/call/launching.h"
#include "layer/objects/context.h"
#include "layer/objects/emulation.h"
#include "layer/objects/svm.h"
#include "layer/objects/usage.h"
#include "layer/plan/requirements.h"

/* clSVMAlloc has no status that the refusal could explain. */
static void enforce(struct call *call)
{
    struct requirements found = {0};
    find_requirements(&found, call);
    if (!found.code)
        return;
    const bool allocates = call->function->id == CALL_clSVMAlloc;
    call_answer(call, allocates ? CL_MEM_OBJECT_ALLOCATION_FAILURE : found.code);
    if (allocates && session->settings.checks & GROUP_API) {
        finding_set(found.refusal, "message", "clSVMAlloc %s", string_at(found.refusal, "message"));
        send_at_call(found.refusal, NULL);
    } else {
        call->refusal = found.refusal;
    }
}

/* Each device of a context has the profile's memory. */
static bool is_overfull(struct context *context, size_t added)
{
    const size_t devices = context->devices.length / sizeof(cl_device_id);
    if (!devices ||
        !profile_lacks(emulated_profile(), LIMIT_GLOBAL, (context->most_bytes += added) / devices))
        return false;
    const struct usage usage = usage_of(&context->object);
    context->most_bytes = usage.bytes - usage.on_host;
    return profile_lacks(emulated_profile(), LIMIT_GLOBAL, context->most_bytes / devices);
}

/* Only the driver knows an image's size, so what does not fit is made and then taken back. */
static void limit_total(struct call *call)
{
    HELD struct context *context = object_find(&context_class, call_pointer_named(call, "context"));
    HELD struct memory *memory =
        call->function->makes ? object_find(&memory_class, call->result) : NULL;
    if (!context ||
        !is_overfull(context, memory ? memory->facts.size : call_number_named(call, "size")))
        return;
    if (call->function->makes) {
        object_release(&memory_class, call->result);
        driver.clReleaseMemObject(call->result);
    } else {
        svm_forget((uintptr_t)call->result);
        driver.clSVMFree(context->object.handle, call->result);
    }
    call->result = NULL;
    call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* False where the driver has no choice to make. */
static bool choose_group(const struct launching *launch, size_t chosen[3])
{
    size_t sides[3] = {1, 1, 1};
    if (!is_known_launch(launch) || launch->local || !launch->global ||
        required_group_size(launch->kernel, launch->device, chosen))
        return false;
    size_t room = QUERY(size_t, clGetKernelWorkGroupInfo, launch->handle, launch->device,
                        CL_KERNEL_WORK_GROUP_SIZE);
    if (!room)
        return false;
    driver.clGetDeviceInfo(launch->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides,
                           NULL);
    for (cl_uint i = 0; i < launch->dimensions && i < COUNT_OF(sides); i++) {
        chosen[i] = room < sides[i] ? room : sides[i];
        while (launch->global[i] % chosen[i])
            chosen[i]--;
        room /= chosen[i];
    }
    return true;
}

/* The real driver would choose a work-group size by its own limits. */
static void launch_within_limits(struct call *call, const struct clEnqueueNDRangeKernel_args *given)
{
    const struct launching launch = launching_of(call);
    struct clEnqueueNDRangeKernel_args args = *given;
    size_t chosen[3];
    if (choose_group(&launch, chosen))
        args.local_work_size = chosen;
    call_continue_with(call, &args);
}

void observe_emulated_limits(void)
{
    if (!emulated_profile())
        return;
    hook_requirements(enforce);
    HOOK_EACH(PHASE_SUCCESS,
              !function->extension_entry && (function->makes == HANDLE_MEMORY || IS(clSVMAlloc)),
              limit_total);
    AROUND(clEnqueueNDRangeKernel, launch_within_limits);
}
