/* Gives new memory its state of unset bytes, and sees what puts that in doubt. */
#include "layer/objects/devices.h"
#include "layer/shadows/init_state.h"

/* Flags from this bit on are the vendors', and may give a buffer contents. */
enum { FIRST_VENDOR_FLAG = 13 };

static void note_queue(struct call *call)
{
    command_streams += 1 + is_out_of_order(call->result);
}

static void share(struct init_state *state)
{
    if (!state)
        return;
    OS_HOLD(&init_lock);
    init_set_all(state);
    state->is_shared = true;
}

/* A buffer on SVM is a second way to write that. */
static void buffer_made(struct call *call)
{
    const cl_mem_properties *properties = call_pointer_named(call, "properties");
    const cl_mem_flags flags = call_number_named(call, "flags");
    if (properties && *properties)
        return;
    HELD struct memory *memory = object_find(&memory_class, call->result);
    HELD struct allocation *allocation =
        flags & CL_MEM_USE_HOST_PTR ? svm_find((uintptr_t)call_pointer_named(call, "host_ptr"))
                                    : NULL;
    share(init_slice_of_svm(allocation).state);
    if (memory && !(flags & CL_MEM_USE_HOST_PTR) && !(flags >> FIRST_VENDOR_FLAG))
        memory->init_state = (struct object *)init_state_new(
            call_pointer_named(call, "context"), memory->facts.size, flags & CL_MEM_COPY_HOST_PTR);
}

static void svm_made(struct call *call)
{
    HELD struct allocation *allocation = svm_find((uintptr_t)call->result);
    if (allocation && !(allocation->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        allocation->init_state =
            (struct object *)init_state_new(allocation->context, allocation->size, false);
}

/* What is written through an image on another object's bytes is not followed. */
static void image_made(struct call *call)
{
    const cl_mem_properties *properties = call_pointer_named(call, "properties");
    const cl_mem_flags flags = call_number_named(call, "flags");
    HELD struct memory *image = object_find(&memory_class, call->result);
    if (image && parent_memory(image))
        share(init_slice_of(parent_memory(image)).state);
    else if (image && shadowed_image_size(image) && !(properties && *properties) &&
             !(flags & CL_MEM_USE_HOST_PTR) && !(flags >> FIRST_VENDOR_FLAG))
        image->init_state = (struct object *)init_state_new(call_pointer_named(call, "context"),
                                                            shadowed_image_size(image),
                                                            flags & CL_MEM_COPY_HOST_PTR);
}

void observe_unset_memory(void)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    ON_SUCCESS(clCreateCommandQueue, note_queue);
    ON_SUCCESS(clCreateCommandQueueWithProperties, note_queue);
    ON_SUCCESS(clCreateBuffer, buffer_made);
    ON_SUCCESS(clCreateBufferWithProperties, buffer_made);
    ON_SUCCESS(clSVMAlloc, svm_made);
    ON_SUCCESS(clDeviceMemAllocINTEL, svm_made);
    ON_SUCCESS(clCreateImage, image_made);
    ON_SUCCESS(clCreateImage2D, image_made);
    ON_SUCCESS(clCreateImage3D, image_made);
    ON_SUCCESS(clCreateImageWithProperties, image_made);
}
