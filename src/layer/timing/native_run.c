#include "layer/timing/native_run.h"

#include "layer/call/waiting.h"
#include "layer/objects/handles.h"
#include "layer/timing/spans.h"
#include "layer/twins/twin.h"

enum { MOST_COPIED = 256 << 20, LONGEST_WAIT_S = 10, SHORTEST_WORTH_NS = 100000 };

static bool prints(struct program *program, cl_device_id device)
{
    SCOPED_INPUTS inputs = program_inputs(program, device);
    return inputs.units.failed ||
           span_find(span_of(&inputs.units), (struct span){"printf", strlen("printf")});
}

/* Whether all that the kernel can reach or change is its buffers, and they are apart. */
static bool is_self_contained(const struct launching *launch)
{
    const struct kernel *kernel = launch->kernel;
    struct program *program = program_of(kernel);
    HELD struct twin *twin = twin_for(program, launch->device, text_string(&kernel->name));
    size_t bytes = 0;
    if (!twin || twin->refusal.length || twin_shares_variables(twin) || kernel->settings.length ||
        twin->manifest.facts.needs_svm_ranges || prints(program, launch->device))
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
           bytes <=
               QUERY(cl_ulong, clGetDeviceInfo, launch->device, CL_DEVICE_GLOBAL_MEM_SIZE) / 16;
}

/* A buffer that is passed twice is copied once. */
static bool copy_argument(struct native_run *run, const struct launching *launch, cl_uint index)
{
    const struct argument *arguments = launch->kernel->arguments;
    const struct memory *memory = arguments[index].memory;
    cl_mem *copies = (cl_mem *)run->copies.bytes;
    cl_uint first = 0;
    if (!memory)
        return replay_argument(&arguments[index], run->kernel, index) == CL_SUCCESS;
    while (arguments[first].memory != memory)
        first++;
    if (first == index) {
        cl_context context =
            QUERY(cl_context, clGetCommandQueueInfo, launch->queue, CL_QUEUE_CONTEXT);
        copies[index] = driver.clCreateBuffer(context, 0, memory->facts.size, NULL, NULL);
        if (!copies[index] ||
            driver.clEnqueueCopyBuffer(launch->queue, memory->object.handle, copies[index], 0, 0,
                                       memory->facts.size, launch->waits.count,
                                       launch->waits.events, NULL))
            return false;
    }
    return !driver.clSetKernelArg(run->kernel, index, sizeof(cl_mem), (void *)&copies[first]);
}

static void release(struct native_run *run)
{
    EACH_IN (cl_mem, copy, run->copies)
        RELEASE(*copy);
    RELEASE(run->kernel);
    text_free(&run->copies);
}

/* The original has no checks, so it may run only what its twin has been seen to get through. */
static bool all_is_well(void)
{
    return !session_has_error && session->unchecked == session->left_out;
}

struct native_run native_run_prepare(const struct launching *launch)
{
    struct kernel *kernel = launch->kernel;
    struct native_run run = {0};
    if (!all_is_well() || has_open_user_events() || is_out_of_order(launch->queue))
        return run;
    OS_HOLD(&kernel->lock);
    if (is_self_contained(launch) && text_grow(&run.copies, (kernel->count + 1) * sizeof(cl_mem)))
        run.kernel =
            driver.clCreateKernel(kernel->object.parent->handle, text_string(&kernel->name), NULL);
    for (cl_uint i = 0; run.kernel && i < kernel->count; i++)
        if (!copy_argument(&run, launch, i))
            release(&run);
    return run;
}

int64_t native_run_time(struct native_run *run, const struct launching *launch, cl_event twin)
{
    cl_event event = NULL;
    int64_t length = -1;
    if (run->kernel && twin && await_findings(launch->queue, twin, LONGEST_WAIT_S) &&
        all_is_well() && length_of_command(twin) >= SHORTEST_WORTH_NS &&
        !driver.clEnqueueNDRangeKernel(launch->queue, run->kernel, launch->dimensions,
                                       launch->offset, launch->global, launch->local, 0, NULL,
                                       &event)) {
        if (await_event(launch->queue, event, LONGEST_WAIT_S))
            length = length_of_command(event);
        driver.clReleaseEvent(event);
    }
    release(run);
    return length;
}
