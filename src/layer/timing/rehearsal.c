#include "layer/pausing.h"
#include "layer/timing/launches.h"
#include "layer/twins/twin.h"
#include "protocol/rewriting.h"

enum { MOST_COPIED = 256 << 20, LONGEST_WAIT_S = 10, SHORTEST_WORTH_NS = 100000 };

static bool prints(struct program *program, cl_device_id device)
{
    struct text recipe = {0};
    program_recipe(program, device, &recipe);
    const bool found =
        recipe.failed || memmem(recipe.bytes, recipe.length, "printf", strlen("printf"));
    text_free(&recipe);
    return found;
}

/* Whether all that the kernel can reach or change is its buffers, and they are apart. */
static bool is_self_contained(const struct order *order)
{
    const struct kernel *kernel = order->kernel;
    struct program *program = (struct program *)kernel->object.parent;
    HELD struct twin *twin = twin_for(program, order->device, text_string(&kernel->name));
    size_t bytes = 0;
    if (!twin || twin->refusal.length || twin_shares_variables(twin) || kernel->settings.length ||
        json_is_true(json_object_get(twin->manifest, "searches")) || prints(program, order->device))
        return false;
    for (const struct argument *at = kernel->arguments; at < kernel->arguments + kernel->count;
         at++) {
        if (at->form == ARGUMENT_UNSET || at->form == ARGUMENT_POINTER ||
            (at->memory && (at->memory->facts.type != CL_MEM_OBJECT_BUFFER ||
                            at->memory->facts.is_part || !at->memory->object.is_alive)))
            return false;
        bytes += at->memory ? at->memory->facts.size : 0;
    }
    return bytes <= MOST_COPIED &&
           bytes <= QUERY(cl_ulong, clGetDeviceInfo, order->device, CL_DEVICE_GLOBAL_MEM_SIZE) / 16;
}

/* A buffer that is passed twice is copied once. */
static bool copy_argument(struct rehearsal *rehearsal, const struct order *order, cl_uint index)
{
    const struct argument *arguments = order->kernel->arguments;
    const struct memory *memory = arguments[index].memory;
    cl_mem *copies = (cl_mem *)rehearsal->copies.bytes;
    cl_uint first = 0;
    if (!memory)
        return replay_argument(&arguments[index], rehearsal->kernel, index) == CL_SUCCESS;
    while (arguments[first].memory != memory)
        first++;
    if (first == index) {
        cl_context context =
            QUERY(cl_context, clGetCommandQueueInfo, order->queue, CL_QUEUE_CONTEXT);
        copies[index] = driver.clCreateBuffer(context, 0, memory->facts.size, NULL, NULL);
        if (!copies[index] ||
            driver.clEnqueueCopyBuffer(order->queue, memory->object.handle, copies[index], 0, 0,
                                       memory->facts.size, order->wait_count, order->waits, NULL))
            return false;
    }
    return !driver.clSetKernelArg(rehearsal->kernel, index, sizeof(cl_mem), (void *)&copies[first]);
}

static void let_go(struct rehearsal *rehearsal)
{
    for (size_t i = 0; i < rehearsal->copies.length / sizeof(cl_mem); i++)
        if (((cl_mem *)rehearsal->copies.bytes)[i])
            driver.clReleaseMemObject(((cl_mem *)rehearsal->copies.bytes)[i]);
    if (rehearsal->kernel)
        driver.clReleaseKernel(rehearsal->kernel);
    text_free(&rehearsal->copies);
    rehearsal->kernel = NULL;
}

/* The original has no checks, so it may run only what its twin has been seen to get through. */
static bool all_is_well(void)
{
    return !session_has_error && session->excused == session->reporting.left_out;
}

struct rehearsal rehearsal_prepare(const struct order *order)
{
    struct kernel *kernel = order->kernel;
    struct rehearsal rehearsal = {0};
    if (!all_is_well() || has_open_user_events() ||
        QUERY(cl_command_queue_properties, clGetCommandQueueInfo, order->queue,
              CL_QUEUE_PROPERTIES) &
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return rehearsal;
    pthread_mutex_lock(&kernel->lock);
    if (is_self_contained(order) &&
        text_grow(&rehearsal.copies, (kernel->count + 1) * sizeof(cl_mem)))
        rehearsal.kernel =
            driver.clCreateKernel(kernel->object.parent->handle, text_string(&kernel->name), NULL);
    for (cl_uint i = 0; rehearsal.kernel && i < kernel->count; i++)
        if (!copy_argument(&rehearsal, order, i))
            let_go(&rehearsal);
    pthread_mutex_unlock(&kernel->lock);
    return rehearsal;
}

json_int_t rehearse(struct rehearsal *rehearsal, const struct order *order, cl_event twin)
{
    cl_event event = NULL;
    json_int_t length = -1;
    if (rehearsal->kernel && twin && await_results(order->queue, twin, LONGEST_WAIT_S) &&
        all_is_well() && timing_length(twin) >= SHORTEST_WORTH_NS &&
        !driver.clEnqueueNDRangeKernel(order->queue, rehearsal->kernel, order->dimensions,
                                       order->offset, order->global, order->local, 0, NULL,
                                       &event)) {
        if (await_event(order->queue, event, LONGEST_WAIT_S))
            length = timing_length(event);
        driver.clReleaseEvent(event);
    }
    let_go(rehearsal);
    return length;
}
