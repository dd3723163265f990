#include "layer/plan/declared.h"

#include "layer/objects/svm.h"

static int by_range(const void *key, const void *item)
{
    const uintptr_t address = *(const uintptr_t *)key;
    const struct clsan_range *range = item;
    return address < range->base ? -1 : address - range->base >= range->size;
}

/* Gives the allocation that the pointer is in, or just past, its own flags again. */
static void declare(struct text *ranges, const void *pointer)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)pointer);
    struct clsan_range *range =
        allocation ? bsearch(&allocation->base, ranges->bytes, ranges->length / sizeof *range,
                             sizeof *range, by_range)
                   : NULL;
    if (range)
        range->flags = forbidden_by(allocation->flags);
}

/* An extension's setting, such as Intel's for indirect access, may declare any memory. */
static bool has_only_core_settings(const struct kernel *kernel, struct span *pointers)
{
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span value = fields_next(&list);
        cl_kernel_exec_info name;
        memcpy(&name, key.bytes, sizeof name);
        if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
            *pointers = value;
        else if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
            return false;
    }
    return true;
}

void mark_undeclared(const struct kernel *kernel, struct text *ranges)
{
    struct span pointers = {0};
    if (!ranges->length || !has_only_core_settings(kernel, &pointers))
        return;
    EACH_IN (struct clsan_range, range, *ranges)
        range->flags = RANGE_UNDECLARED;
    for (size_t at = 0; at + sizeof(void *) <= pointers.length; at += sizeof(void *)) {
        const void *pointer;
        memcpy((void *)&pointer, pointers.bytes + at, sizeof pointer);
        declare(ranges, pointer);
    }
    for (cl_uint i = 0; i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        declare(ranges, argument->memory ? whole_of(argument->memory, &(size_t){0})->host
                                         : argument->pointer);
    }
}
