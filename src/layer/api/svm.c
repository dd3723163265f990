/* Allocating and freeing shared virtual memory, and giving it to kernels. */
#include "layer/objects/svm.h"
#include "layer/api/shared.h"
#include "layer/objects/unseen.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"
#include "layer/objects/handles.h"
#include "layer/objects/kernel.h"

static void add_life(json_t *finding, const struct freed_allocation *freed)
{
    finding_add_note(finding, &freed->made, "the allocation was made at");
    finding_add_note(finding, &freed->freed, "it was freed at");
}

static void check_home(struct call *call, const void *pointer)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)pointer);
    const struct object *context = context_of(call->objects[0]);
    if (allocation && context && (void *)allocation->context != context->handle &&
        (uintptr_t)pointer - allocation->base < allocation->size)
        finding_add_note(object_to(call, "invalid-handle", 0,
                                   "an allocation works only in the context that it was made in",
                                   "is given an SVM allocation of another context"),
                         &allocation->object.made, "it was made at");
}

static void check_free(struct call *call, const void *pointer)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)pointer);
    struct freed_allocation freed;
    if (!pointer || (allocation && allocation->base == (uintptr_t)pointer)) {
        check_home(call, pointer);
        if (pointer && call->finding)
            withheld(call, CL_INVALID_VALUE, NULL);
    } else if (allocation) {
        finding_add_note(WITHHOLD(call, "host-memory", CL_INVALID_VALUE,
                                  "pass the pointer that clSVMAlloc gave",
                                  "is given a pointer to byte %zu of an SVM allocation",
                                  (size_t)((uintptr_t)pointer - allocation->base)),
                         &allocation->object.made, "the allocation was made at");
    } else if (allocates_unseen) {
        return;
    } else if (svm_find_freed((uintptr_t)pointer, &freed)) {
        add_life(WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "free an allocation once",
                          "is given an SVM allocation that has been freed"),
                 &freed);
    } else {
        WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "memory from malloc goes to free",
                 "is given %p, which clSVMAlloc did not give", pointer);
    }
}

static bool has_system_svm(const struct call *call)
{
    return svm_abilities(((struct queue *)call->objects[0])->device) &
           CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

void check_svm_argument(struct call *call, const struct argument *argument, const char *name)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)argument->pointer);
    struct freed_allocation freed;
    if (allocation || argument->setter != driver.clSetKernelArgSVMPointer) {
        check_home(call, argument->pointer);
        return;
    }
    /* Other memory may have come to be where an allocation was, before the argument was set. */
    const bool is_usable =
        allocates_unseen || (has_system_svm(call) && !is_gone(argument->pointer));
    if (svm_find_freed((uintptr_t)argument->pointer, &freed) &&
        (freed.number > argument->frees_before || !is_usable))
        add_life(WITHHOLD(call, "host-memory", CL_INVALID_OPERATION,
                          "free it after the launch is complete",
                          "launches a kernel whose argument `%s` points into an SVM allocation "
                          "that has been freed",
                          name),
                 &freed);
    else if (!is_usable)
        WITHHOLD(call, "host-memory", CL_INVALID_OPERATION, "allocate the memory with clSVMAlloc",
                 "launches a kernel whose argument `%s` is %p, which is not memory that the device "
                 "shares",
                 name, argument->pointer);
}

static void check_freeing(struct call *call)
{
    void *const *pointers = POINTER(2);
    if (pointers && !NUMBER(1))
        MISTAKE(CL_INVALID_VALUE, "an empty list must be NULL",
                "is given a list of pointers with a count of 0");
    if (check_array(call, (const void *)pointers, NUMBER(1), sizeof *pointers, "pointers") &&
        !POINTER(3))
        for (size_t i = 0; i < NUMBER(1) && !call->is_withheld; i++)
            check_free(call, pointers[i]);
}

static void check_migration(struct call *call)
{
    void *const *pointers = POINTER(2);
    const size_t *sizes = POINTER(3);
    if (!NUMBER(1))
        MISTAKE(CL_INVALID_VALUE, "it needs at least one",
                "is given a list of pointers with a count of 0");
    check_migration_flags(call, NUMBER(4));
    if (check_array(call, (const void *)pointers, NUMBER(1), sizeof *pointers, "pointers") &&
        check_array(call, sizes, sizes ? NUMBER(1) : 0, sizeof *sizes, "sizes"))
        for (size_t i = 0; i < NUMBER(1) && !call->is_withheld; i++)
            check_host(call, pointers[i], sizes && sizes[i] ? sizes[i] : 1, false,
                       CL_INVALID_VALUE);
}

static void check_allocating(struct call *call)
{
    const cl_svm_mem_flags flags = NUMBER(1);
    const cl_svm_mem_flags for_buffers = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
                                         CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY |
                                         CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
    if (has_several(NUMBER(3)))
        MISTAKE(0, "pass 0, or a power of two up to 128", "is given an alignment of %zu",
                NUMBER(3));
    else if (flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        MISTAKE(0, "add that flag",
                "is given CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER");
    else if (flags & for_buffers)
        MISTAKE(0, "the _HOST_ flags are for buffers", "is given the flags %#llx",
                (unsigned long long)flags);
    else
        check_flags(call, flags, NULL);
}

void check_svm_call(struct call *call)
{
    switch (call->function) {
    case ID_clSVMAlloc:
        check_allocating(call);
        break;
    case ID_clSVMFree:
        check_free(call, POINTER(1));
        break;
    case ID_clEnqueueSVMFree:
        check_freeing(call);
        break;
    case ID_clEnqueueSVMMigrateMem:
        check_migration(call);
        break;
    case ID_clEnqueueSVMMemcpy:
    case ID_clEnqueueSVMMemFill:
    case ID_clEnqueueSVMMap:
        check_home(call, call->from.host);
        check_home(call, call->to.host);
        break;
    case ID_clSetKernelExecInfo:
        check_array(call, POINTER(3), NUMBER(2), 1, "bytes of its value");
        break;
    default:
        break;
    }
}

static void explain_allocation(struct call *call, cl_device_svm_capabilities abilities)
{
    const cl_svm_mem_flags flags = NUMBER(1);
    const cl_ulong limit = largest_answer(call->objects[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    /* Code that treats it as malloc expects NULL for no bytes. */
    call->is_harmless = !NUMBER(2);
    if (!NUMBER(2))
        MISTAKE(0, "an allocation has at least one byte", "is given a size of 0");
    else if (NUMBER(3) > sizeof(cl_long16))
        PAST_LIMIT(0, "pass 0, or a power of two up to 128", "asks for an alignment of %zu",
                   NUMBER(3));
    else if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER &&
              !(abilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) ||
             (flags & CL_MEM_SVM_ATOMICS && !(abilities & CL_DEVICE_SVM_ATOMICS)))
        PAST_LIMIT(0, "see CL_DEVICE_SVM_CAPABILITIES",
                   "asks for fine-grained SVM or its atomics, which the device lacks");
    else if (NUMBER(2) > limit)
        PAST_LIMIT(0, "split the data over several allocations",
                   "asks for %zu bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE allows %llu", NUMBER(2),
                   (unsigned long long)limit);
}

static void explain_setting(struct call *call)
{
    if (call->status == CL_INVALID_OPERATION &&
        NUMBER(1) == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        PAST_LIMIT(call->status, "see CL_DEVICE_SVM_CAPABILITIES",
                   "asks for system SVM, which the device lacks");
    else if (call->status == CL_INVALID_VALUE)
        MISTAKE(
            call->status,
            "CL_KERNEL_EXEC_INFO_SVM_PTRS takes an array of SVM pointers, and its size in bytes",
            "is given setting %#zx with a value of %zu bytes, which the driver does not take",
            NUMBER(1), NUMBER(2));
}

void explain_svm_call(struct call *call)
{
    const struct context *context = (const struct context *)context_of(call->objects[0]);
    if (!context || (!strstr(call->name, "SVM") && call->function != ID_clSetKernelExecInfo))
        return;
    const cl_device_svm_capabilities abilities =
        largest_answer(context, CL_DEVICE_SVM_CAPABILITIES);
    if (!abilities)
        PAST_LIMIT(CL_INVALID_OPERATION, "see CL_DEVICE_SVM_CAPABILITIES",
                   "needs a device that has shared virtual memory");
    else if (call->function == ID_clSVMAlloc)
        explain_allocation(call, abilities);
    else if (call->function == ID_clSetKernelExecInfo)
        explain_setting(call);
    else if ((call->function == ID_clEnqueueSVMMemcpy ||
              call->function == ID_clEnqueueSVMMemFill) &&
             call->status == CL_INVALID_VALUE && !NUMBER(4))
        MISTAKE(call->status, "skip the call when there is nothing to do", "is given a size of 0");
}
