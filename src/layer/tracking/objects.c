/* Follows the making of contexts, memory objects and SVM allocations, and the references of all
 * objects. */
#include "device/records.h"
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

static void count_reference(struct call *call)
{
    const struct call_parameter *handle = call->function->parameters;
    if (call->function->retains)
        object_retain(class_of_handle(handle->handle), call_pointer(call, handle));
    else
        object_release(class_of_handle(handle->handle), call_pointer(call, handle));
}

static void context_made(struct call *call)
{
    HELD struct context *context = object_new(&context_class, NULL);
    if (!context)
        return;
    QUERY_BYTES(&context->devices, clGetContextInfo, call->result, CL_CONTEXT_DEVICES);
    context->version = platform_version(
        context->devices.length ? QUERY(cl_platform_id, clGetDeviceInfo,
                                        *(cl_device_id *)context->devices.bytes, CL_DEVICE_PLATFORM)
                                : NULL);
    object_publish(context, call->result);
}

/* An object that shares another's bytes inherits its access, unless it has its own. */
static void memory_made(struct call *call)
{
    const cl_image_desc *image = call_pointer_named(call, "image_desc");
    cl_mem handle = call->result,
           shared = image ? image->buffer : call_pointer_named(call, "buffer");
    const cl_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    HELD struct memory *whole = object_find(&memory_class, shared);
    HELD struct context *owner = object_find(&context_class, call_pointer_named(call, "context"));
    HELD struct memory *memory =
        handle ? object_new(&memory_class, whole ? (void *)whole : owner) : NULL;
    if (!memory)
        return;
    memory->facts = memory_facts_of(handle);
    if (whole && !(memory->facts.flags & access))
        memory->facts.flags |= whole->facts.flags & access;
    memory->facts.is_part = shared && memory->facts.type == CL_MEM_OBJECT_BUFFER;
    if (whole)
        memory->facts.start |= whole->facts.start;
    if (!shared && memory->facts.flags & CL_MEM_USE_HOST_PTR)
        memory->host = QUERY(void *, clGetMemObjectInfo, handle, CL_MEM_HOST_PTR);
    if (memory->facts.axes) {
        memory->has_levels = QUERY(cl_uint, clGetImageInfo, handle, CL_IMAGE_NUM_MIP_LEVELS) > 1;
        memory->row_pitch = shared ? QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_ROW_PITCH) : 0;
    }
    object_publish(memory, handle);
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

static void free_now(struct call *call)
{
    svm_forget(call_pointer_named(call, "svm_pointer"));
}

/* A function of the program's frees with clSVMFree, or not at all. */
static void free_later(const struct clEnqueueSVMFree_args *args)
{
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
    HOOK_EACH(PHASE_BEFORE, function->retains || function->releases, count_reference);
}
