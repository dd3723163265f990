/* Making buffers, sub-buffers and pipes, and the flags of all memory objects. */
#include "layer/api/shared.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"

#include <limits.h>

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    FROM_HOST = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    /* The bits above the specification's are the vendors', and may give the pointer a meaning. */
    STANDARD_BITS = 13
};

bool check_flags(struct call *call, cl_mem_flags flags, const void *host)
{
    if (flags >> STANDARD_BITS)
        return false;
    if (has_several(flags & KERNEL_ACCESS))
        MISTAKE(
            CL_INVALID_VALUE, "for both kinds of access, use CL_MEM_READ_WRITE alone",
            "is given more than one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY");
    if (has_several(flags & HOST_ACCESS))
        MISTAKE(CL_INVALID_VALUE, "for both kinds of access, leave them out",
                "is given more than one of the CL_MEM_HOST_ flags");
    if (flags & CL_MEM_USE_HOST_PTR && flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        MISTAKE(CL_INVALID_VALUE, "choose one",
                "is given CL_MEM_USE_HOST_PTR together with CL_MEM_ALLOC_HOST_PTR or "
                "CL_MEM_COPY_HOST_PTR");
    if (host && !(flags & FROM_HOST))
        MISTAKE(CL_INVALID_HOST_PTR,
                "add CL_MEM_COPY_HOST_PTR to copy the bytes, or CL_MEM_USE_HOST_PTR to share them",
                "is given a host pointer, and no flag that says what to do with it");
    if (host && !(flags & FROM_HOST) && !is_mapped(host, 1))
        withheld(call, CL_INVALID_HOST_PTR, NULL);
    if (!host && flags & FROM_HOST)
        FATAL_MISTAKE(CL_INVALID_HOST_PTR, "pass the data, or leave the flag out",
                      "is given %s with a NULL host pointer",
                      flags & CL_MEM_USE_HOST_PTR ? "CL_MEM_USE_HOST_PTR" : "CL_MEM_COPY_HOST_PTR");
    return host && flags & FROM_HOST;
}

void check_inherited_flags(struct call *call, cl_mem_flags flags, const struct memory *whole)
{
    const cl_mem_flags own = whole->facts.flags;
    json_t *finding = NULL;
    if (flags & (FROM_HOST | CL_MEM_ALLOC_HOST_PTR))
        MISTAKE(CL_INVALID_VALUE, "leave it out; it is inherited",
                "is given a _HOST_PTR flag for an object that shares another's bytes");
    else if ((own & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) && flags & KERNEL_ACCESS & ~own) ||
             (own & HOST_ACCESS && flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) & ~own))
        finding = MISTAKE(CL_INVALID_VALUE, "pass 0 to inherit the flags",
                          "asks for access that the flags of the object it is made from forbid");
    finding_add_note(finding, &whole->object.made, "that object was made at");
    check_flags(call, flags & ~(cl_mem_flags)FROM_HOST, NULL);
}

static void check_buffer(struct call *call, cl_mem_flags flags, size_t size, const void *host)
{
    const cl_ulong limit =
        call->objects[0] ? largest_answer(call->objects[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE) : 0;
    const bool has_data = check_flags(call, flags, host);
    if (!size)
        MISTAKE(CL_INVALID_BUFFER_SIZE,
                "a buffer has at least one byte; for none, set the argument to NULL",
                "is given a size of 0");
    /* Vendors have flags that lift the limit. */
    if (limit && size > limit && (call->status || !(flags >> STANDARD_BITS)))
        PAST_LIMIT(
            CL_INVALID_BUFFER_SIZE,
            size > PTRDIFF_MAX ? "the size may be a negative number"
                               : "split the data over several buffers",
            "asks for %zu bytes (%zu MiB), and CL_DEVICE_MAX_MEM_ALLOC_SIZE allows %llu (%llu MiB)",
            size, size >> 20, (unsigned long long)limit, (unsigned long long)limit >> 20);
    if (has_data)
        check_host(call, host, size, flags & CL_MEM_USE_HOST_PTR && !(flags & CL_MEM_READ_ONLY),
                   CL_INVALID_HOST_PTR);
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

static void check_part(struct call *call, struct memory *whole, const cl_buffer_region *region)
{
    const struct context *context = (const struct context *)context_of(&whole->object);
    struct side side = {0};
    if (whole->facts.is_part)
        object_to(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                  "cut it from the whole buffer, with the two origins added",
                  "is given a sub-buffer to cut from");
    check_inherited_flags(call, NUMBER(1), whole);
    if (NUMBER(2) != CL_BUFFER_CREATE_TYPE_REGION) {
        MISTAKE(CL_INVALID_VALUE, "pass CL_BUFFER_CREATE_TYPE_REGION", "is given the type %#zx",
                NUMBER(2));
        return;
    }
    if (!region->size)
        MISTAKE(CL_INVALID_BUFFER_SIZE, "a sub-buffer has at least one byte",
                "is given a region of 0 bytes");
    take_run(call, &side, whole, region->origin, region->size, "a buffer");
    if (context)
        check_origin(call, context, region->origin);
}

static void check_creation(struct call *call)
{
    const int shift = call->function == ID_clCreateBufferWithProperties;
    if (call->function == ID_clCreateBuffer || shift)
        check_buffer(call, NUMBER(1 + shift), NUMBER(2 + shift), POINTER(3 + shift));
}

void check_buffer_call(struct call *call)
{
    check_creation(call);
    if (call->function == ID_clCreateSubBuffer && call->objects[0])
        check_part(call, call->objects[0], POINTER(3));
}

static void explain_pipe(struct call *call)
{
    const cl_ulong limit = largest_answer(call->objects[0], CL_DEVICE_PIPE_MAX_PACKET_SIZE);
    if (!limit)
        PAST_LIMIT(CL_INVALID_OPERATION, "see CL_DEVICE_PIPE_SUPPORT",
                   "needs a device that has pipes");
    else if (!NUMBER(2) || !NUMBER(3))
        MISTAKE(CL_INVALID_PIPE_SIZE, "neither may be 0", "asks for %zu packets of %zu bytes",
                NUMBER(3), NUMBER(2));
    else if (NUMBER(2) > limit)
        PAST_LIMIT(CL_INVALID_PIPE_SIZE, "see CL_DEVICE_PIPE_MAX_PACKET_SIZE",
                   "asks for packets of %zu bytes, and the device allows %llu", NUMBER(2),
                   (unsigned long long)limit);
}

void explain_buffer_call(struct call *call)
{
    const bool has_properties = ends_with(call->name, "WithProperties");
    const cl_mem_flags flags = NUMBER(1 + has_properties);
    if (call->letters[-1] != 'M' || !call->objects[0])
        return;
    check_creation(call);
    if (call->function == ID_clCreatePipe)
        explain_pipe(call);
    if (call->status == CL_INVALID_VALUE &&
        flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | FROM_HOST | CL_MEM_ALLOC_HOST_PTR))
        MISTAKE(call->status, "check the order of the arguments",
                "is given the flags %#llx, which the driver does not know",
                (unsigned long long)flags);
}

struct holdings {
    const struct object *context;
    size_t count, bytes, largest;
    struct stack made; /* of the largest, and of those the last */
};

static void add_holding(const struct object *object, void *data)
{
    struct holdings *all = data;
    if (object->class != &memory_class || object->parent != all->context)
        return;
    const size_t size = ((const struct memory *)object)->facts.size;
    all->count++;
    all->bytes += size;
    if (size >= all->largest) {
        all->largest = size;
        all->made = object->made;
    }
}

/* Drivers allocate at an object's first use, so the call that fails is seldom the cause. */
void explain_exhaustion(struct call *call)
{
    struct holdings all = {.context = context_of(call->objects[0])};
    if (!all.context || call->status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return;
    objects_each(add_holding, &all);
    const cl_ulong room =
        largest_answer((const struct context *)all.context, CL_DEVICE_GLOBAL_MEM_SIZE);
    json_t *finding =
        PAST_LIMIT(call->status,
                   "release what is no longer needed, or work in pieces; other programs and "
                   "clsan's own checks use the device's memory too",
                   "finds no memory left: the context has %zu memory object%s of %zu MiB in all, "
                   "and the device has %llu MiB",
                   all.count, plural(all.count), all.bytes >> 20, (unsigned long long)room >> 20);
    if (all.count)
        finding_add_note(finding, &all.made, "the largest, of %zu bytes, was made at", all.largest);
}
