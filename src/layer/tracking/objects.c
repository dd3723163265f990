/* Follows the making of contexts and memory objects, and the references of all objects. */
#include "layer/call/call.h"
#include "layer/objects/context.h"
#include "layer/objects/devices.h"

static void count_reference(struct call *call)
{
    const struct call_parameter *handle = call->function->parameters;
    if (call->function->retains)
        object_retain(class_of_handle(handle->handle), call_pointer(call, handle));
    else
        object_release(class_of_handle(handle->handle), call_pointer(call, handle));
}

static void context_made(struct call *call)
{
    HELD struct context *context = object_new(&context_class, NULL);
    if (!context)
        return;
    QUERY_BYTES(&context->devices, clGetContextInfo, call->result, CL_CONTEXT_DEVICES);
    context->version = platform_version(
        context->devices.length ? QUERY(cl_platform_id, clGetDeviceInfo,
                                        *(cl_device_id *)context->devices.bytes, CL_DEVICE_PLATFORM)
                                : NULL);
    object_publish(context, call->result);
}

/* An object that shares another's bytes inherits its access, unless it has its own. */
static void memory_made(struct call *call)
{
    const cl_image_desc *image = call_pointer_named(call, "image_desc");
    cl_mem handle = call->result,
           shared = image ? image->buffer : call_pointer_named(call, "buffer");
    const cl_mem_flags access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    HELD struct memory *whole = object_find(&memory_class, shared);
    HELD struct context *owner = object_find(&context_class, call_pointer_named(call, "context"));
    HELD struct memory *memory =
        handle ? object_new(&memory_class, whole ? (void *)whole : owner) : NULL;
    if (!memory)
        return;
    memory->facts = memory_facts_of(handle);
    if (whole && !(memory->facts.flags & access))
        memory->facts.flags |= whole->facts.flags & access;
    memory->facts.is_part = shared && memory->facts.type == CL_MEM_OBJECT_BUFFER;
    if (whole)
        memory->facts.start |= whole->facts.start;
    if (!shared && memory->facts.flags & CL_MEM_USE_HOST_PTR)
        memory->host = QUERY(void *, clGetMemObjectInfo, handle, CL_MEM_HOST_PTR);
    if (memory->facts.axes) {
        memory->has_levels = QUERY(cl_uint, clGetImageInfo, handle, CL_IMAGE_NUM_MIP_LEVELS) > 1;
        memory->row_pitch = shared ? QUERY(size_t, clGetImageInfo, handle, CL_IMAGE_ROW_PITCH) : 0;
    }
    object_publish(memory, handle);
}

void observe_objects(void)
{
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_CONTEXT, context_made);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_MEMORY, memory_made);
    HOOK_EACH(PHASE_BEFORE, function->retains || function->releases, count_reference);
}
