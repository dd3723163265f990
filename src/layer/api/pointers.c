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
                          role == ROLE_TRIPLE ? "pass three sizes, even for fewer dimensions" : "",
                          "is given NULL as its %d%s argument", place, suffix);
        else if (pointer && !is_mapped(pointer, role == ROLE_TRIPLE ? 3 * sizeof(size_t) : 1))
            WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "",
                     "is given %p as its %d%s argument, which is not in mapped memory", pointer,
                     place, suffix);
    }
}

bool check_array(struct call *call, const void *start, size_t count, size_t size, const char *what)
{
    if (!start && count)
        FATAL_MISTAKE(CL_INVALID_VALUE, "", "is given NULL for %zu %s", count, what);
    else if (count > SIZE_MAX / size || !is_mapped(start, count * size))
        WITHHOLD(call, "host-memory", CL_INVALID_VALUE, "",
                 "is given %zu %s that run into unmapped memory", count, what);
    return !call->verdict->is_withheld;
}

static void describe_host_fault(struct call *call, struct host_fault fault, cl_int code)
{
    struct freed_allocation freed;
    if (fault.kind == HOST_PAST_SVM) {
        HELD struct allocation *allocation = allocation_around(fault.start);
        json_t *finding =
            violation(call, "host-memory", code, "",
                      "reaches %zu bytes from byte %zu of an SVM allocation, which has %zu",
                      fault.length, fault.offset, fault.size);
        finding_add_note(finding, allocation ? &allocation->object.made : NULL,
                         "the allocation was made at");
        hint_at_overrun(finding, "allocation", fault.size, fault.offset, fault.length);
    } else if (fault.kind == HOST_FREED_SVM) {
        json_t *finding =
            violation(call, "host-memory", code, "",
                      "is given a pointer into an SVM allocation that has been freed");
        if (svm_find_freed((uintptr_t)fault.start, &freed))
            add_freed_notes(finding, &freed);
    } else if (!fault.start) {
        violation(call, "host-memory", code, "", "is given NULL for %zu bytes of host memory",
                  fault.length);
    } else if (fault.kind == HOST_UNMAPPED) {
        violation(call, "host-memory", code, "",
                  "is given %zu bytes at %p, which run into unmapped memory", fault.length,
                  fault.start);
    } else if (fault.kind == HOST_FREED) {
        json_t *finding = violation(
            call, "host-memory", code, "",
            "is given %zu bytes of host memory, in a block that has been freed", fault.length);
        struct stack site = {0};
        if (fault.freed)
            host_blocks->freed_by(fault.freed, &site);
        if (site.count)
            finding_add_note(finding, &site, "it was freed at");
    } else if (fault.kind == HOST_PAST_FRAME) {
        violation(call, "host-memory", code, "",
                  "is given %zu bytes on the stack, where the function's frame ends after %zu",
                  fault.length, fault.size);
    } else {
        SCOPED struct text from = text_new(" from byte %zu", fault.offset);
        json_t *finding = violation(
            call, "host-memory", code, "", "is given %zu bytes of host memory%s, in %s %zu",
            fault.length, fault.offset ? text_string(&from) : "", fault.holder, fault.size);
        hint_at_overrun(finding, fault.kind == HOST_PAST_MAPPING ? "mapping" : "block", fault.size,
                        fault.offset, fault.length);
    }
}

/* Whatever else is known of the bytes, the program got them from a map. */
static void describe_mapping(json_t *finding, struct host_fault fault)
{
    const struct mapping mapping = add_mapping_notes(finding, fault.start);
    if (!mapping.room)
        return;
    const size_t offset = (size_t)((const char *)fault.start - mapping.start);
    if (fault.length <= mapping.room - offset)
        set_hint(finding, "the buffer has room: map %zu bytes of it, and not %zu",
                 offset + fault.length, mapping.size);
    else
        set_hint(finding,
                 "a longer mapping would not help: the buffer ends %zu bytes after the pointer",
                 mapping.room - offset);
}

void check_host_fault(struct call *call, struct host_fault fault, bool is_written)
{
    const cl_int code =
        call->function->makes == HANDLE_MEMORY ? CL_INVALID_HOST_PTR : CL_INVALID_VALUE;
    if (fault.kind == HOST_SOUND) {
        check_variable(call, "host-memory", fault.start, fault.length);
        return;
    }
    const bool is_first = !call->verdict->finding;
    describe_host_fault(call, fault, code);
    if (is_first && fault.kind != HOST_PAST_SVM)
        describe_mapping(call->verdict->finding, fault);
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
