/* Making buffers, sub-buffers and pipes, and the flags of all memory objects. */
#include "layer/api/rules.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    FROM_HOST = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR
};

bool check_flags(struct call *call, cl_mem_flags flags, const void *host)
{
    if (has_vendor_flags(flags))
        return false;
    if (has_several_bits(flags & KERNEL_ACCESS))
        MISTAKE(
            CL_INVALID_VALUE, "for both kinds of access, use CL_MEM_READ_WRITE alone",
            "is given more than one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY");
    if (has_several_bits(flags & HOST_ACCESS))
        MISTAKE(CL_INVALID_VALUE, "for both kinds of access, leave them out",
                "is given more than one of the CL_MEM_HOST_ flags");
    if (flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        MISTAKE(CL_INVALID_VALUE, "",
                "is given CL_MEM_USE_HOST_PTR together with CL_MEM_ALLOC_HOST_PTR or "
                "CL_MEM_COPY_HOST_PTR");
    if (host && !(flags & FROM_HOST))
        MISTAKE(CL_INVALID_HOST_PTR,
                "add CL_MEM_COPY_HOST_PTR to copy the bytes, or CL_MEM_USE_HOST_PTR to share them",
                "is given a host pointer, and no flag that says what to do with it");
    if (host && !(flags & FROM_HOST) && !is_mapped(host, 1))
        withhold(call, CL_INVALID_HOST_PTR, NULL);
    if (!host && flags & FROM_HOST)
        FATAL_MISTAKE(CL_INVALID_HOST_PTR, "pass the data, or leave the flag out",
                      "is given %s with a NULL host pointer",
                      flags & CL_MEM_USE_HOST_PTR ? "CL_MEM_USE_HOST_PTR" : "CL_MEM_COPY_HOST_PTR");
    return host && flags & FROM_HOST;
}

void check_inherited_flags(struct call *call, cl_mem_flags flags, const struct memory *whole)
{
    const cl_mem_flags own = whole->facts.flags;
    if (flags & (FROM_HOST | CL_MEM_ALLOC_HOST_PTR))
        MISTAKE(CL_INVALID_VALUE, "leave it out; it is inherited",
                "is given a _HOST_PTR flag for an object that shares another's bytes");
    else if ((own & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && flags & KERNEL_ACCESS & ~own) ||
             (own & HOST_ACCESS && flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) & ~own))
        finding_add_note(
            MISTAKE(CL_INVALID_VALUE, "pass 0 to inherit the flags",
                    "asks for access that the flags of the object it is made from forbid"),
            &whole->object.made, "that object was made at");
    check_flags(call, flags & ~(cl_mem_flags)FROM_HOST, NULL);
}

SHARED_RULE(CHECKS | EXPLAINS, starts_with(function->name, "clCreateBuffer"), check_buffer)
{
    const cl_mem_flags flags = call_number_named(call, "flags");
    const size_t size = call_number_named(call, "size");
    const void *host = call_pointer_named(call, "host_ptr");
    const struct context *context = context_of_call(call);
    const cl_ulong limit = context ? largest_answer(context, CL_DEVICE_MAX_MEM_ALLOC_SIZE) : 0;
    const bool has_data = check_flags(call, flags, host);
    if (!size)
        MISTAKE(CL_INVALID_BUFFER_SIZE,
                "a buffer has at least one byte; for none, set the argument to NULL",
                "is given a size of 0");
    /* Vendors have flags that lift the limit. */
    if (limit && size > limit && (call->status || !has_vendor_flags(flags)))
        set_hint(PAST_LIMIT(CL_INVALID_BUFFER_SIZE, "",
                            "asks for %zu bytes (%zu MiB), and CL_DEVICE_MAX_MEM_ALLOC_SIZE allows "
                            "%llu (%llu MiB)",
                            size, size >> 20, (unsigned long long)limit,
                            (unsigned long long)limit >> 20),
                 "the data needs at least %llu buffers",
                 (unsigned long long)((size - 1) / limit + 1));
    if (has_data)
        check_host(call, host, size, flags & CL_MEM_USE_HOST_PTR && !(flags & CL_MEM_READ_ONLY));
}

static void check_origin(struct call *call, const struct context *context, size_t origin)
{
    cl_uint least = UINT_MAX;
    EACH_IN (cl_device_id, device, context->devices) {
        const cl_uint bytes =
            QUERY(cl_uint, clGetDeviceInfo, *device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / CHAR_BIT;
        if (!bytes || origin % bytes == 0)
            return;
        least = bytes < least ? bytes : least;
    }
    if (context->devices.length)
        MISTAKE(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                "round the origin to CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits",
                "is given the origin %zu, which is not a multiple of the device's %u bytes", origin,
                least);
}

RULE(CHECKS, clCreateSubBuffer, check_sub_buffer)
{
    struct memory *whole = args->objects.buffer;
    const cl_buffer_region *region = args->buffer_create_info;
    const struct context *context = context_of_call(call);
    if (!whole)
        return;
    if (whole->facts.is_part)
        violation(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                  "cut it from the whole buffer, with the two origins added",
                  "is given a sub-buffer to cut from");
    check_inherited_flags(call, args->flags, whole);
    if (args->buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION) {
        MISTAKE(CL_INVALID_VALUE, "pass CL_BUFFER_CREATE_TYPE_REGION", "is given the type %#x",
                args->buffer_create_type);
        return;
    }
    if (!region->size)
        MISTAKE(CL_INVALID_BUFFER_SIZE, "a sub-buffer has at least one byte",
                "is given a region of 0 bytes");
    struct side side = {SIDE_BUFFER, whole, .offset = region->origin, .size = region->size};
    side.flaw = place_in_buffer(&side);
    check_side(call, &side, NULL);
    if (context)
        check_origin(call, context, region->origin);
}

RULE(EXPLAINS, clCreatePipe, explain_pipe)
{
    if (!args->objects.context)
        return;
    const cl_ulong limit = largest_answer(args->objects.context, CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    if (!limit)
        PAST_LIMIT(CL_INVALID_OPERATION, "see CL_DEVICE_PIPE_SUPPORT",
                   "needs a device that has pipes");
    else if (!args->pipe_packet_size || !args->pipe_max_packets)
        MISTAKE(CL_INVALID_PIPE_SIZE, "", "asks for %u packets of %u bytes", args->pipe_max_packets,
                args->pipe_packet_size);
    else if (args->pipe_packet_size > limit)
        PAST_LIMIT(CL_INVALID_PIPE_SIZE, "see CL_DEVICE_PIPE_MAX_PACKET_SIZE",
                   "asks for packets of %u bytes, and the device allows %llu",
                   args->pipe_packet_size, (unsigned long long)limit);
}

SHARED_RULE(EXPLAINS, function->makes == HANDLE_MEMORY, explain_flags)
{
    const cl_mem_flags flags = call_number_named(call, "flags");
    if (call->status == CL_INVALID_VALUE && context_of_call(call) &&
        flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | FROM_HOST | CL_MEM_ALLOC_HOST_PTR))
        MISTAKE(call->status, "", "is given the flags %#llx, which the driver does not know",
                (unsigned long long)flags);
}
