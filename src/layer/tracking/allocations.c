/* Follows the making and the freeing of memory that kernels reach by its address. */
#include "device/records.h"
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

/* Of cl_ext_buffer_device_address, which older headers lack. */
enum { PROPERTY_PRIVATE_ADDRESS = 0x5000, QUERY_DEVICE_ADDRESS = 0x5001 };

static bool has_system_svm(cl_context context)
{
    SCOPED struct text devices = devices_meant(context, 0, NULL);
    bool found = false;
    EACH_IN (cl_device_id, device, devices)
        found |= svm_abilities(*device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
    return found;
}

/* Where the margin would pass the device's limit, the allocation goes without. */
static void allocate(struct call *call)
{
    const struct function *function = call->function;
    const struct call_parameter *parameter = parameter_named(function, "size");
    cl_context context = call_pointer(call, function->parameters);
    const size_t size = call_number(call, parameter), larger = size + CLSAN_SVM_MARGIN;
    const cl_svm_mem_flags flags = IS(clSVMAlloc)              ? call_number_named(call, "flags")
                                   : IS(clDeviceMemAllocINTEL) ? 0
                                                               : CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (size && size < CLSAN_LARGEST_SIZE && has_system_svm(context)) {
        call_replace(call, parameter, &larger);
        call_continue(call);
        call_replace(call, parameter, &size);
    }
    if (!call->result)
        call_continue(call);
    if (!call->result)
        return;
    if (flags & CL_MEM_SVM_ATOMICS)
        orders_unseen = true;
    track_allocation(IS(clSVMAlloc) ? ALLOCATION_SVM : ALLOCATION_UNIFIED, context,
                     (uintptr_t)call->result, size, flags);
}

static void hide_margin(const struct clGetMemAllocInfoINTEL_args *args)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)args->ptr);
    size_t *size = args->param_value;
    if (allocation && args->param_name == CL_MEM_ALLOC_SIZE_INTEL && size && *size)
        *size = allocation->size;
}

static void free_now(const struct clSVMFree_args *args)
{
    svm_forget((uintptr_t)args->svm_pointer);
}

/* A function of the program's frees with clSVMFree, or not at all. */
static void free_later(const struct clEnqueueSVMFree_args *args)
{
    for (cl_uint i = 0; args->svm_pointers && !args->pfn_free_func && i < args->num_svm_pointers;
         i++)
        svm_forget((uintptr_t)args->svm_pointers[i]);
}

/* On several devices a buffer has several addresses, and two buffers may have the same. One that is
 * made on SVM is known by that. */
static void note_address(struct call *call, const struct clCreateBufferWithProperties_args *args)
{
    struct context *context = args->objects.context;
    const cl_mem_properties *at = args->properties;
    while (at && *at && *at != PROPERTY_PRIVATE_ADDRESS)
        at += 2;
    HELD struct memory *memory = at && *at ? object_find(&memory_class, call->result) : NULL;
    if (!memory || !context)
        return;
    const cl_ulong address =
        context->devices.length == sizeof(cl_device_id)
            ? QUERY(cl_ulong, clGetMemObjectInfo, call->result, QUERY_DEVICE_ADDRESS)
            : 0;
    HELD struct allocation *other = allocation_on_device(address);
    if (!address || (other && address - other->base < other->size)) {
        context->has_foreign_memory = true;
        return;
    }
    memory->address = address;
    track_allocation(ALLOCATION_BUFFER, args->context, address, memory->facts.size,
                     memory->facts.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY));
}

void observe_allocations(void)
{
    HOOK_EACH(PHASE_AROUND, IS(clSVMAlloc) || IS_USM_ALLOCATION, allocate);
    ON_SUCCESS(clGetMemAllocInfoINTEL, hide_margin);
    BEFORE(clSVMFree, free_now);
    BEFORE(clEnqueueSVMFree, free_later);
    ON_SUCCESS(clCreateBufferWithProperties, note_address);
}
