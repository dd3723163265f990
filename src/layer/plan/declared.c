#include "layer/plan/declared.h"

#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

static int by_range(const void *key, const void *item)
{
    const uintptr_t address = *(const uintptr_t *)key;
    const struct clsan_range *range = item;
    return address < range->base ? -1 : address - range->base >= range->size;
}

/* Gives the allocation that the pointer is in, or just past, its own flags again. */
static void declare(struct text *ranges, uintptr_t address)
{
    HELD struct allocation *allocation = allocation_on_device(address);
    struct clsan_range *range =
        allocation ? bsearch(&allocation->base, ranges->bytes, ranges->length / sizeof *range,
                             sizeof *range, by_range)
                   : NULL;
    if (range)
        range->flags = forbidden_by(allocation->flags);
}

/* Each of these settings is a list of addresses: of SVM, of Intel's unified memory, of buffers. */
static bool lists_pointers(cl_kernel_exec_info name)
{
    enum { DEVICE_POINTERS = 0x5002 }; /* of cl_ext_buffer_device_address */
    return name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
           name == DEVICE_POINTERS;
}

/* Any other setting of an extension's, such as Intel's for indirect access, may declare all memory
 * unless it is zero. Gives false for one of those. */
static bool gather_pointers(const struct kernel *kernel, struct text *pointers)
{
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span value = fields_next(&list);
        cl_kernel_exec_info name;
        memcpy(&name, key.bytes, sizeof name);
        if (lists_pointers(name))
            text_add_bytes(pointers, value.bytes, value.length - value.length % sizeof(void *));
        else if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
            for (size_t i = 0; i < value.length; i++)
                if (value.bytes[i])
                    return false;
    }
    return !pointers->failed;
}

void mark_undeclared(const struct kernel *kernel, struct text *ranges)
{
    SCOPED struct text pointers = {0};
    if (!ranges->length || sets_arguments_unseen || !gather_pointers(kernel, &pointers))
        return;
    EACH_IN (struct clsan_range, range, *ranges)
        range->flags = RANGE_UNDECLARED;
    EACH_IN (const uintptr_t, pointer, pointers)
        declare(ranges, *pointer);
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        const struct memory *whole =
            argument->memory ? whole_of(argument->memory, &(size_t){0}) : NULL;
        declare(ranges, whole && whole->address
                            ? whole->address
                            : (uintptr_t)(whole ? whole->host : argument->pointer));
    }
}
