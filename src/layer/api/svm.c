/* Allocating and freeing shared virtual memory, and giving it to kernels. */
#include "layer/api/rules.h"

void add_freed_notes(json_t *finding, const struct freed_allocation *freed)
{
    finding_add_note(finding, &freed->made, "the allocation was made at");
    finding_add_note(finding, &freed->freed, "it was freed at");
}

static void check_context(struct call *call, const void *pointer)
{
    HELD struct allocation *allocation = allocation_around(pointer);
    const struct context *context = context_of_call(call);
    /* To a transfer, another context's unified memory may be the host's like any other. */
    if (allocation && allocation->kind == ALLOCATION_UNIFIED && call->function->transfer &&
        allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
        return;
    if (allocation && context && (void *)allocation->context != context->object.handle)
        finding_add_note(violation(call, "invalid-handle", 0, "",
                                   "is given an SVM allocation of another context"),
                         &allocation->object.made, "it was made at");
}

static void check_free(struct call *call, const void *pointer)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)pointer);
    struct freed_allocation freed;
    if (!pointer || (allocation && allocation->base == (uintptr_t)pointer)) {
        check_context(call, pointer);
        if (pointer && call->verdict->finding)
            withhold(call, CL_INVALID_VALUE, NULL);
    } else if (allocation) {
        finding_add_note(WITHHOLD(call, "host-memory", CL_INVALID_VALUE,
                                  "pass the pointer that clSVMAlloc gave",
                                  "is given a pointer to byte %zu of an SVM allocation",
                                  (size_t)((uintptr_t)pointer - allocation->base)),
                         &allocation->object.made, "the allocation was made at");
    } else if (!allocates_unseen && svm_find_freed((uintptr_t)pointer, &freed)) {
        add_freed_notes(WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "",
                                 "is given an SVM allocation that has been freed"),
                        &freed);
    } else if (!allocates_unseen) {
        WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "",
                 "is given %p, which clSVMAlloc did not give", pointer);
    }
}

void check_svm_argument(struct call *call, const struct argument *argument, const char *name)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)argument->pointer);
    struct freed_allocation freed;
    if (allocation || argument->setter != driver.clSetKernelArgSVMPointer) {
        check_context(call, argument->pointer);
        return;
    }
    const struct queue *queue = call_first_object(call);
    /* Other memory may have come to be where an allocation was, before the argument was set. */
    const bool is_usable =
        allocates_unseen || (svm_abilities(queue->device) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM &&
                             !is_gone(argument->pointer));
    if (svm_find_freed((uintptr_t)argument->pointer, &freed) &&
        (freed.number > argument->frees_before || !is_usable))
        add_freed_notes(
            WITHHOLD(call, "host-memory", CL_INVALID_OPERATION, "",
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

RULE(CHECKS, clEnqueueSVMFree, check_enqueued_free)
{
    void *const *pointers = args->svm_pointers;
    if (pointers && !args->num_svm_pointers)
        MISTAKE(CL_INVALID_VALUE, "an empty list must be NULL",
                "is given a list of pointers with a count of 0");
    if (check_array(call, (const void *)pointers, args->num_svm_pointers, sizeof *pointers,
                    "pointers") &&
        pointers && !args->pfn_free_func)
        for (size_t i = 0; i < args->num_svm_pointers && !call->verdict->is_withheld; i++)
            check_free(call, pointers[i]);
}

SHARED_RULE(CHECKS, strstr(function->name, "Migrate"), check_migration_request)
{
    const struct call_parameter *count = parameter_named(call->function, "num_svm_pointers");
    const cl_mem_migration_flags flags = call_number_named(call, "flags");
    if (count && !call_number(call, count))
        MISTAKE(CL_INVALID_VALUE, "", "is given a list of pointers with a count of 0");
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
                                          CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        MISTAKE(CL_INVALID_VALUE, "pass 0, or CL_MIGRATE_MEM_OBJECT_ flags",
                "is given the flags %#llx", (unsigned long long)flags);
}

RULE(CHECKS, clEnqueueSVMMigrateMem, check_migration)
{
    const void *const *pointers = args->svm_pointers;
    const size_t *sizes = args->sizes;
    if (check_array(call, (const void *)pointers, args->num_svm_pointers, sizeof *pointers,
                    "pointers") &&
        check_array(call, sizes, sizes ? args->num_svm_pointers : 0, sizeof *sizes, "sizes"))
        for (size_t i = 0; i < args->num_svm_pointers && !call->verdict->is_withheld; i++)
            check_host(call, pointers[i], sizes && sizes[i] ? sizes[i] : 1, false);
}

RULE(CHECKS, clSVMAlloc, check_allocation)
{
    const cl_svm_mem_flags flags = args->flags;
    const cl_svm_mem_flags for_buffers = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR |
                                         CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY |
                                         CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
    if (has_several_bits(args->alignment))
        MISTAKE(0, "pass 0, or a power of two up to 128", "is given an alignment of %u",
                args->alignment);
    else if (flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        MISTAKE(0, "add that flag",
                "is given CL_MEM_SVM_ATOMICS without CL_MEM_SVM_FINE_GRAIN_BUFFER");
    else if (flags & for_buffers)
        MISTAKE(0, "the _HOST_ flags are for buffers", "is given the flags %#llx",
                (unsigned long long)flags);
    else
        check_flags(call, flags, NULL);
}

RULE(CHECKS, clSVMFree, check_immediate_free)
{
    check_free(call, args->svm_pointer);
}

SHARED_RULE(CHECKS, IS(clEnqueueSVMMemcpy) || IS(clEnqueueSVMMemFill) || IS(clEnqueueSVMMap),
            check_transfer_context)
{
    const struct transfer *transfer = call_transfer(call);
    if (transfer->kind == TRANSFER_MAP ? !transfer->mapping.owner : !transfer->bytes)
        return;
    check_context(call, transfer->from.host);
    check_context(call, transfer->to.host);
}

RULE(CHECKS, clSetKernelExecInfo, check_setting)
{
    check_array(call, args->param_value, args->param_value_size, 1, "bytes of its value");
}

SHARED_RULE(EXPLAINS, strstr(function->name, "SVM") || IS(clSetKernelExecInfo), explain_no_svm)
{
    const struct context *context = context_of_call(call);
    if (context && !call->function->extension_entry &&
        !largest_answer(context, CL_DEVICE_SVM_CAPABILITIES))
        PAST_LIMIT(CL_INVALID_OPERATION, "see CL_DEVICE_SVM_CAPABILITIES",
                   "needs a device that has shared virtual memory");
}

RULE(EXPLAINS, clSVMAlloc, explain_allocation)
{
    const struct context *context = args->objects.context;
    if (!context)
        return;
    const cl_device_svm_capabilities abilities =
        largest_answer(context, CL_DEVICE_SVM_CAPABILITIES);
    const cl_svm_mem_flags flags = args->flags;
    const cl_ulong limit = largest_answer(context, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    /* Code that treats it as malloc expects NULL for no bytes. */
    call->verdict->is_harmless = !args->size;
    if (!args->size)
        MISTAKE(0, "an allocation has at least one byte", "is given a size of 0");
    else if (args->alignment > sizeof(cl_long16))
        PAST_LIMIT(0, "pass 0, or a power of two up to 128", "asks for an alignment of %u",
                   args->alignment);
    else if ((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER &&
              !(abilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) ||
             (flags & CL_MEM_SVM_ATOMICS && !(abilities & CL_DEVICE_SVM_ATOMICS)))
        PAST_LIMIT(0, "see CL_DEVICE_SVM_CAPABILITIES",
                   "asks for fine-grained SVM or its atomics, which the device lacks");
    else if (args->size > limit)
        PAST_LIMIT(0, "", "asks for %zu bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE allows %llu",
                   args->size, (unsigned long long)limit);
}

RULE(EXPLAINS, clSetKernelExecInfo, explain_setting)
{
    if (call->status == CL_INVALID_OPERATION &&
        args->param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        PAST_LIMIT(call->status, "see CL_DEVICE_SVM_CAPABILITIES",
                   "asks for system SVM, which the device lacks");
    else if (call->status == CL_INVALID_VALUE)
        MISTAKE(
            call->status,
            "CL_KERNEL_EXEC_INFO_SVM_PTRS takes an array of SVM pointers, and its size in bytes",
            "is given setting %#x with a value of %zu bytes, which the driver does not take",
            args->param_name, args->param_value_size);
}
