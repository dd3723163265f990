/* Gives new memory its state of unset bytes, and sees what puts that in doubt. */
#include "finding/kinds.h"
#include "layer/shadows/init_state.h"

/* Flags from this bit on are the vendors', and may give a buffer contents. */
enum { FIRST_VENDOR_FLAG = 13 };

static void note_queue(struct call *call)
{
    init_note_queue(call->result);
}

static void share(struct init_state *state)
{
    if (!state)
        return;
    os_lock(&init_lock);
    init_set_all(state);
    state->is_shared = true;
    os_unlock(&init_lock);
}

/* A buffer on SVM is a second way to write that. */
static void note_buffer(cl_mem handle, cl_context context, cl_mem_flags flags, const void *host)
{
    HELD struct memory *memory = object_find(&memory_class, handle);
    HELD struct allocation *allocation =
        flags & CL_MEM_USE_HOST_PTR ? svm_find((uintptr_t)host) : NULL;
    share(init_slice_of_svm(allocation).state);
    if (memory && !(flags & CL_MEM_USE_HOST_PTR) && !(flags >> FIRST_VENDOR_FLAG))
        memory->init_state = (struct object *)init_state_new(context, memory->facts.size,
                                                             flags & CL_MEM_COPY_HOST_PTR);
}

static void buffer_made(struct call *call, const struct clCreateBuffer_args *args)
{
    note_buffer(call->result, args->context, args->flags, args->host_ptr);
}

static void buffer_made_with(struct call *call,
                             const struct clCreateBufferWithProperties_args *args)
{
    if (!args->properties || !*args->properties)
        note_buffer(call->result, args->context, args->flags, args->host_ptr);
}

static void svm_made(struct call *call, const struct clSVMAlloc_args *args)
{
    HELD struct allocation *allocation =
        args->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? NULL : svm_find((uintptr_t)call->result);
    if (allocation)
        allocation->init_state = (struct object *)init_state_new(args->context, args->size, false);
}

/* What is written through an image is not followed. */
static void image_made(struct call *call)
{
    HELD struct memory *image = object_find(&memory_class, call->result);
    const struct object *parent = image ? image->object.parent : NULL;
    if (parent && parent->class == &memory_class)
        share(init_slice_of((const struct memory *)parent).state);
}

/* A command buffer is run without the layer. */
static void function_fetched(struct call *call)
{
    const struct function *function = call->function;
    const char *name = call_pointer(call, &function->parameters[function->parameter_count - 1]);
    if (call->result && starts_with(name, "clCommand"))
        writes_unseen = true;
}

void observe_unset_memory(void)
{
    if (!(session->settings.checks & GROUP_UNINIT))
        return;
    ON_SUCCESS(clCreateCommandQueue, note_queue);
    ON_SUCCESS(clCreateCommandQueueWithProperties, note_queue);
    ON_SUCCESS(clCreateBuffer, buffer_made);
    ON_SUCCESS(clCreateBufferWithProperties, buffer_made_with);
    ON_SUCCESS(clSVMAlloc, svm_made);
    ON_SUCCESS(clCreateImage, image_made);
    ON_SUCCESS(clCreateImageWithProperties, image_made);
    AFTER(clGetExtensionFunctionAddressForPlatform, function_fetched);
    AFTER(clGetExtensionFunctionAddress, function_fetched);
}
