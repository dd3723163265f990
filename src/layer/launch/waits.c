/* The calls by which a program learns that a launch has run. Its findings go out before they
 * return, in case the program then crashes on the results. */
#include "layer/launch/pending.h"
#include "layer/launch/reports.h"

#define THEN_COLLECT(type, name, blocks, parameters, ...) \
    static type after_##name parameters                   \
    {                                                     \
        if (blocks)                                       \
            fetch_reports(false);                         \
        type result = driver.name(__VA_ARGS__);           \
        if (blocks)                                       \
            collect_finished();                           \
        return result;                                    \
    }

static cl_int after_clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value,
                                   size_t *needed)
{
    const cl_int result = driver.clGetEventInfo(event, name, room, value, needed);
    if (result == CL_SUCCESS && name == CL_EVENT_COMMAND_EXECUTION_STATUS && value &&
        *(cl_int *)value <= CL_COMPLETE) {
        fetch_reports(false);
        collect_finished();
    }
    return result;
}

static cl_int flush(cl_command_queue queue)
{
    fetch_reports(false);
    return driver.clFlush(queue);
}

static cl_int (*next_release_queue)(cl_command_queue);

static cl_int release_queue(cl_command_queue queue)
{
    fetch_reports(false);
    return next_release_queue(queue);
}

#define ORDERING cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER wait_count, waits, event

THEN_COLLECT(cl_int, clFinish, true, (cl_command_queue queue), queue)
THEN_COLLECT(cl_int, clWaitForEvents, true, (cl_uint count, const cl_event *events), count, events)
THEN_COLLECT(cl_int, clEnqueueReadBuffer, blocks,
             (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
              void *host, ORDERING),
             queue, buffer, blocks, offset, size, host, ORDER)
THEN_COLLECT(cl_int, clEnqueueReadBufferRect, blocks,
             (cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
              const size_t *host_origin, const size_t *region, size_t row, size_t slice,
              size_t host_row, size_t host_slice, void *host, ORDERING),
             queue, buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice,
             host, ORDER)
THEN_COLLECT(cl_int, clEnqueueReadImage, blocks,
             (cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
              const size_t *region, size_t row, size_t slice, void *host, ORDERING),
             queue, image, blocks, origin, region, row, slice, host, ORDER)
THEN_COLLECT(void *, clEnqueueMapBuffer, blocks,
             (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
              size_t offset, size_t size, ORDERING, cl_int *status),
             queue, buffer, blocks, flags, offset, size, ORDER, status)
THEN_COLLECT(void *, clEnqueueMapImage, blocks,
             (cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
              const size_t *origin, const size_t *region, size_t *row, size_t *slice, ORDERING,
              cl_int *status),
             queue, image, blocks, flags, origin, region, row, slice, ORDER, status)
THEN_COLLECT(cl_int, clEnqueueSVMMap, blocks,
             (cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *start, size_t size,
              ORDERING),
             queue, blocks, flags, start, size, ORDER)
THEN_COLLECT(cl_int, clEnqueueSVMMemcpy, blocks,
             (cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size,
              ORDERING),
             queue, blocks, to, from, size, ORDER)

void hook_waits(cl_icd_dispatch *table)
{
    next_release_queue = table->clReleaseCommandQueue;
    table->clFlush = flush;
    table->clReleaseCommandQueue = release_queue;
    table->clFinish = after_clFinish;
    table->clWaitForEvents = after_clWaitForEvents;
    table->clGetEventInfo = after_clGetEventInfo;
    table->clEnqueueReadBuffer = after_clEnqueueReadBuffer;
    table->clEnqueueReadBufferRect = after_clEnqueueReadBufferRect;
    table->clEnqueueReadImage = after_clEnqueueReadImage;
    table->clEnqueueMapBuffer = after_clEnqueueMapBuffer;
    table->clEnqueueMapImage = after_clEnqueueMapImage;
    table->clEnqueueSVMMap = after_clEnqueueSVMMap;
    table->clEnqueueSVMMemcpy = after_clEnqueueSVMMemcpy;
}
