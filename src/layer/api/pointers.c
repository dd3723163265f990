/* The pointers that calls take must lead to the host's memory, and to enough of it. */
#include "layer/api/rules.h"

SHARED_RULE(CHECKS, true, check_pointers)
{
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    EACH_PARAMETER (parameter, call->function) {
        const enum role role = parameter->role;
        if (role < FIRST_POINTER_ROLE || call->verdict->is_withheld)
            continue;
        const void *pointer = call_pointer(call, parameter);
        const int place = (int)(parameter - call->function->parameters) + 1;
        const char *suffix = suffixes[place < 4 ? place : 0];
        if (!pointer && (role == ROLE_REQUIRED || role == ROLE_TRIPLE))
            FATAL_MISTAKE(CL_INVALID_VALUE,
                          role == ROLE_TRIPLE ? "pass three sizes, even for fewer dimensions"
                                              : "it is not optional",
                          "is given NULL as its %d%s argument", place, suffix);
        else if (pointer && !is_mapped(pointer, role == ROLE_TRIPLE ? 3 * sizeof(size_t) : 1))
            WITHHOLD(call, "host-memory", CL_INVALID_VALUE,
                     "the pointer may never have been set, or may lack its `&`",
                     "is given %p as its %d%s argument, which is not in mapped memory", pointer,
                     place, suffix);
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
    return !call->verdict->is_withheld;
}

static void describe_host_fault(struct call *call, struct host_fault fault, cl_int code)
{
    struct freed_allocation freed;
    if (fault.kind == HOST_PAST_SVM) {
        HELD struct allocation *allocation = allocation_around(fault.start);
        finding_add_note(
            violation(call, "host-memory", code, "both sizes count bytes",
                      "reaches %zu bytes from byte %zu of an SVM allocation, which has %zu",
                      fault.length, fault.offset, fault.size),
            allocation ? &allocation->object.made : NULL, "the allocation was made at");
    } else if (fault.kind == HOST_FREED_SVM) {
        json_t *finding =
            violation(call, "host-memory", code, "free it after its last use",
                      "is given a pointer into an SVM allocation that has been freed");
        if (svm_find_freed((uintptr_t)fault.start, &freed))
            add_freed_notes(finding, &freed);
    } else if (!fault.start) {
        violation(call, "host-memory", code, "check that the host's memory was allocated",
                  "is given NULL for %zu bytes of host memory", fault.length);
    } else if (fault.kind == HOST_UNMAPPED) {
        violation(call, "host-memory", code,
                  "the memory may have been freed or be too small; pass the array, not the address "
                  "of a pointer to it",
                  "is given %zu bytes at %p, which run into unmapped memory", fault.length,
                  fault.start);
    } else if (fault.kind == HOST_FREED) {
        json_t *finding = violation(
            call, "host-memory", code, "free the block after its last use",
            "is given %zu bytes of host memory, in a block that has been freed", fault.length);
        if (fault.freed_by)
            finding_add_note(finding, &(struct stack){{fault.freed_by}, 1}, "it was freed at");
    } else if (fault.kind == HOST_PAST_FRAME) {
        violation(call, "host-memory", code,
                  "make the array large enough; pass the array, not the address of a pointer to it",
                  "is given %zu bytes on the stack, where the function's frame ends after %zu",
                  fault.length, fault.size);
    } else {
        SCOPED struct text from = text_new(" from byte %zu", fault.offset);
        const struct mapping mapping = mapping_around(fault.start);
        json_t *finding = violation(
            call, "host-memory", code,
            mapping.owner ? "map as many bytes as the call is told of; both sizes count bytes"
                          : "allocate as many bytes as the call is told of; both sizes count bytes",
            "is given %zu bytes of host memory%s, in %s %zu", fault.length,
            fault.offset ? text_string(&from) : "", fault.holder, fault.size);
        if (mapping.owner)
            finding_add_note(finding, &mapping.made, "it was mapped at");
    }
}

void check_host_fault(struct call *call, struct host_fault fault, bool is_written)
{
    const cl_int code =
        call->function->makes == HANDLE_MEMORY ? CL_INVALID_HOST_PTR : CL_INVALID_VALUE;
    if (fault.kind == HOST_SOUND) {
        check_variable(call, "host-memory", fault.start, fault.length);
        return;
    }
    describe_host_fault(call, fault, code);
    if (fault.kind == HOST_PAST_SVM || fault.kind == HOST_FREED_SVM ||
        (is_written && !fault.is_in_slack) || !is_mapped(fault.start, fault.length))
        withhold(call, code, NULL);
}

void check_host(struct call *call, const void *host, size_t size, bool is_written)
{
    check_host_fault(call, host_or_svm_fault_of(host, size), is_written);
}

void check_backing(struct call *call, struct memory *memory)
{
    const struct memory *whole = whole_of(memory, &(size_t){0});
    const struct backing *backing = (struct backing *)whole->backing;
    if (!whole->host || (backing ? !backing->is_freed : !is_gone(whole->host)))
        return;
    json_t *finding =
        WITHHOLD(call, "host-memory", CL_INVALID_MEM_OBJECT,
                 "keep the memory for as long as the object, or use CL_MEM_COPY_HOST_PTR",
                 "uses an object whose CL_MEM_USE_HOST_PTR memory has been freed");
    finding_add_note(finding, &whole->object.made, "the object was made at");
    if (backing)
        finding_add_note(finding, &backing->freed, "the memory was freed at");
}
