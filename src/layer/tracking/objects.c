/* Follows the making of contexts, memory objects and SVM allocations, and the references of all
 * objects. */
#include "device/records.h"
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

static void retain(struct call *call)
{
    const struct call_parameter *handle = call->function->parameters;
    object_retain(class_of_handle(handle->handle), call_pointer(call, handle));
}

static void release(struct call *call)
{
    const struct call_parameter *handle = call->function->parameters;
    object_release(class_of_handle(handle->handle), call_pointer(call, handle));
}

static void context_made(struct call *call)
{
    track_context(call->result);
}

static void memory_made(struct call *call)
{
    const cl_image_desc *image = call_pointer_named(call, "image_desc");
    if (call->result)
        track_memory(call->result, call_pointer_named(call, "context"),
                     image ? image->buffer : call_pointer_named(call, "buffer"));
}

static bool has_system_svm(cl_context context)
{
    SCOPED struct text devices = devices_meant(context, 0, NULL);
    bool found = false;
    EACH_IN (cl_device_id, device, devices)
        found |= svm_abilities(*device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    return found;
}

/* Where the margin would pass the device's limit, the allocation goes without. */
static void allocate(struct call *call, const struct clSVMAlloc_args *args)
{
    struct clSVMAlloc_args larger = *args;
    larger.size += CLSAN_SVM_MARGIN;
    if (args->size && args->size < CLSAN_LARGEST_SIZE && has_system_svm(args->context))
        call_continue_with(call, &larger);
    if (!call->result)
        call_continue(call);
    if (!call->result)
        return;
    if (args->flags & CL_MEM_SVM_ATOMICS)
        orders_unseen = true;
    track_allocation(args->context, call->result, args->size, args->flags);
}

static void free_now(struct call *call, const struct clSVMFree_args *args)
{
    (void)call;
    svm_forget(args->svm_pointer);
}

/* A function of the program's frees with clSVMFree, or not at all. */
static void free_later(struct call *call, const struct clEnqueueSVMFree_args *args)
{
    (void)call;
    for (cl_uint i = 0; args->svm_pointers && !args->pfn_free_func && i < args->num_svm_pointers;
         i++)
        svm_forget(args->svm_pointers[i]);
}

void observe_objects(void)
{
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_CONTEXT, context_made);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_MEMORY, memory_made);
    AROUND(clSVMAlloc, allocate);
    BEFORE(clSVMFree, free_now);
    BEFORE(clEnqueueSVMFree, free_later);
    HOOK_EACH(PHASE_BEFORE, function->retains || function->releases,
              function->retains ? retain : release);
}
