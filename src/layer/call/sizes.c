#include "layer/call/sizes.h"

#include "layer/objects/blocks.h"

/* A 32-bit number is taken for an `int` only if it is this near to zero. */
enum { LARGEST_LIKELY_INT = 1 << 24 };

size_t call_sizes(const struct call *call, const struct call_parameter *parameter, size_t sizes[3])
{
    const size_t count = parameter->role == ROLE_TRIPLE ? 3
                         : word_in(parameter->name, "global_work_offset global_work_size "
                                                    "local_work_size")
                             ? call_number_named(call, "work_dim")
                             : 0;
    return count && count <= 3 &&
                   copy_if_mapped(sizes, call_pointer(call, parameter), count * sizeof *sizes)
               ? count
               : 0;
}

bool explain_size(struct text *out, const char *name, cl_ulong size)
{
    const cl_long wide = (cl_long)size;
    const cl_int narrow = (cl_int)size;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the number may have been a pointer */
    const bool is_address = size >= IMPOSSIBLE_SIZE && is_mapped((void *)(uintptr_t)size, 1);
    if (wide < 0 && wide > -(cl_long)UINT32_MAX)
        text_format(out, "%s is absurdly large: it is the negative number %lld, made unsigned",
                    name, (long long)wide);
    else if (size <= UINT32_MAX && narrow < 0 && narrow > -LARGEST_LIKELY_INT)
        text_format(out, "%s is very large, and has the bits of the negative int %d", name, narrow);
    else if (is_address)
        text_format(out,
                    "%s is absurdly large: it is the address %#llx, so it may be a pointer or a "
                    "variable that was never set",
                    name, (unsigned long long)size);
    else if (size >= IMPOSSIBLE_SIZE)
        text_format(out, "%s is absurdly large (%#llx), as a variable that was never set can be",
                    name, (unsigned long long)size);
    else
        return false;
    return true;
}

bool explain_listed_size(struct text *out, const char *name, cl_ulong size)
{
    const cl_uint low = (cl_uint)size, high = (cl_uint)(size >> 32);
    if (!low || low >= LARGEST_LIKELY_INT || !high)
        return explain_size(out, name, size);
    text_format(out,
                "%s is absurdly large: its two halves are %u and %u, as when the address of an "
                "int is passed for that of a size_t",
                name, low, high);
    return true;
}

bool explain_range(struct text *out, const struct range *range)
{
    for (unsigned i = 0; i < range->dimensions; i++) {
        SCOPED struct text name = text_new("the global size in dimension %u", i);
        if (explain_listed_size(out, text_string(&name), range->global[i]))
            return true;
    }
    return false;
}
