/* The pointers that calls take must lead to the host's memory, and to enough of it. */
#include "layer/api/shared.h"
#include "layer/hazards/loans.h"
#include "layer/objects/svm.h"

static const char *ordinal_suffix(int number)
{
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    return suffixes[number < 4 ? number : 0];
}

void check_pointers(struct call *call)
{
    for (int i = 0; call->letters[i] && !call->is_withheld; i++) {
        const char letter = call->letters[i];
        if (letter < 'f' || letter == 'i' || letter == 'm' || letter == 'r' || letter == 'u')
            continue;
        if (!POINTER(i) && (letter == 'q' || letter == 't'))
            FATAL_MISTAKE(CL_INVALID_VALUE,
                          letter == 't' ? "pass three sizes, even for fewer dimensions"
                                        : "it is not optional",
                          "is given NULL as its %d%s argument", i + 1, ordinal_suffix(i + 1));
        else if (POINTER(i) && !is_mapped(POINTER(i), letter == 't' ? 3 * sizeof(size_t) : 1))
            WITHHOLD(call, "host-memory", CL_INVALID_VALUE,
                     "the pointer may never have been set, or may lack its `&`",
                     "is given %p as its %d%s argument, which is not in mapped memory", POINTER(i),
                     i + 1, ordinal_suffix(i + 1));
    }
}

bool check_array(struct call *call, const void *start, size_t count, size_t size, const char *what)
{
    if (!start && count)
        FATAL_MISTAKE(CL_INVALID_VALUE, "pass the list, or a count of 0",
                      "is given NULL for %zu %s", count, what);
    else if (count > SIZE_MAX / size || !is_mapped(start, count * size))
        WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "check the count",
                 "is given %zu %s that run into unmapped memory", count, what);
    return !call->is_withheld;
}

/* An SVM allocation may be out of the host's reach until it is mapped. */
static bool check_allocation(struct call *call, const void *host, size_t size, cl_int code)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)host);
    const size_t offset = allocation ? (uintptr_t)host - allocation->base : 0;
    if (!allocation || offset == allocation->size)
        return false;
    if (size > allocation->size - offset)
        finding_add_note(
            WITHHOLD(call, "host-memory", code, "both sizes count bytes",
                     "reaches %zu bytes from byte %zu of an SVM allocation, which has %zu", size,
                     offset, allocation->size),
            &allocation->object.made, "the allocation was made at");
    return true;
}

/* A driver may keep the pages of freed SVM. An allocator that is seen tells if they are its now. */
static void check_freed_svm(struct call *call, const void *host, struct host_fault fault,
                            cl_int code)
{
    struct freed_allocation freed;
    if (!svm_freed_count() || !svm_find_freed((uintptr_t)host, &freed) ||
        (fault.kind != HOST_UNMAPPED && fault.kind != HOST_FREED && !is_out_of_reach(host)))
        return;
    json_t *finding = WITHHOLD(call, "host-memory", code, "free it after its last use",
                               "is given a pointer into an SVM allocation that has been freed");
    finding_add_note(finding, &freed.made, "the allocation was made at");
    finding_add_note(finding, &freed.freed, "it was freed at");
}

static void object_to_short(struct call *call, struct host_fault fault, size_t size, cl_int code)
{
    struct text from = {0};
    if (fault.offset)
        text_format(&from, " from byte %zu", fault.offset);
    object_to(call, "host-memory", code,
              "allocate as many bytes as the call is told of; both sizes count bytes",
              "is given %zu bytes of host memory%s, in %s %zu", size, text_string(&from),
              fault.holder, fault.size);
    text_free(&from);
}

void check_host(struct call *call, const void *host, size_t size, bool is_written, cl_int code)
{
    if (!size || check_allocation(call, host, size, code))
        return;
    const struct host_fault fault = host_fault_of(host, size);
    check_freed_svm(call, host, fault, code);
    if (!host) {
        object_to(call, "host-memory", code, "check that the host's memory was allocated",
                  "is given NULL for %zu bytes of host memory", size);
    } else if (fault.kind == HOST_UNMAPPED) {
        object_to(call, "host-memory", code,
                  "the memory may have been freed or be too small; pass the array, not the address "
                  "of a pointer to it",
                  "is given %zu bytes at %p, which run into unmapped memory", size, host);
    } else if (fault.kind == HOST_FREED) {
        json_t *finding =
            object_to(call, "host-memory", code, "free the block after its last use",
                      "is given %zu bytes of host memory, in a block that has been freed", size);
        if (fault.freed_by)
            finding_add_note(finding, &(struct stack){{fault.freed_by}, 1}, "it was freed at");
    } else if (fault.kind == HOST_PAST_FRAME) {
        object_to(call, "host-memory", code,
                  "make the array large enough; pass the array, not the address of a pointer to it",
                  "is given %zu bytes on the stack, where the function's frame ends after %zu",
                  size, fault.size);
    } else if (fault.kind == HOST_SHORT) {
        object_to_short(call, fault, size, code);
    }
    if (fault.kind && ((is_written && !fault.is_in_slack) || !is_mapped(host, size)))
        withheld(call, code, NULL);
}

void check_backing(struct call *call, struct memory *memory)
{
    size_t offset = 0;
    const struct memory *whole = whole_of(memory, &offset);
    const struct lent_block *lent = (struct lent_block *)whole->lent;
    if (!whole->host || (lent ? !lent->is_freed : !is_gone(whole->host)))
        return;
    json_t *finding =
        WITHHOLD(call, "host-memory", CL_INVALID_MEM_OBJECT,
                 "keep the memory for as long as the object, or use CL_MEM_COPY_HOST_PTR",
                 "uses an object whose CL_MEM_USE_HOST_PTR memory has been freed");
    finding_add_note(finding, &whole->object.made, "the object was made at");
    if (lent)
        finding_add_note(finding, &lent->freed, "the memory was freed at");
}
