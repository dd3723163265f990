#include "layer/timing/launches.h"

#include "finding/kinds.h"

#include <xxhash.h>

enum { MOST_REHEARSALS = 4 /* of one kernel */ };

/* Whether the layers below launch the program's own kernel, or a twin. */
static __typeof__(driver.clEnqueueNDRangeKernel) driver_launch;
static __typeof__(driver.clEnqueueTask) driver_task;
static _Thread_local cl_kernel awaited;

static cl_int launch_below(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    awaited = kernel == awaited ? NULL : awaited;
    return driver_launch(queue, kernel, dimensions, offset, global, local, wait_count, waits,
                         event);
}

static cl_int task_below(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                         const cl_event *waits, cl_event *event)
{
    awaited = kernel == awaited ? NULL : awaited;
    return driver_task(queue, kernel, wait_count, waits, event);
}

static uint64_t kernel_print(const struct kernel *kernel)
{
    const struct object *program = kernel->object.parent;
    return XXH3_64bits_withSeed(kernel->name.bytes, kernel->name.length,
                                program ? program_print(program->handle) : 0);
}

static uint64_t range_print(const struct order *order)
{
    size_t sizes[6] = {0};
    for (size_t i = 0; i < order->dimensions; i++) {
        sizes[i] = order->global[i];
        sizes[3 + i] = order->local ? order->local[i] : 0;
    }
    return XXH3_64bits_withSeed(sizes, sizeof sizes, (uintptr_t)order->device);
}

static uint64_t scalars_print(struct kernel *kernel)
{
    uint64_t print = 0;
    pthread_mutex_lock(&kernel->lock);
    for (const struct argument *at = kernel->arguments; at < kernel->arguments + kernel->count;
         at++)
        if (!at->memory)
            print = XXH3_64bits_withSeed(at->bytes.bytes, at->bytes.length, print);
    pthread_mutex_unlock(&kernel->lock);
    return print;
}

static bool wants_rehearsal(uint64_t kernel, struct span key)
{
    const unsigned both = GROUP_PERFORMANCE | GROUP_BOUNDS;
    json_int_t activity;
    unsigned count = 0;
    if ((session->settings.checks & both) != both || memo_get(key, &activity, sizeof activity))
        return false;
    memo_get(KEY_OF(kernel), &count, sizeof count);
    count++;
    memo_put(KEY_OF(kernel), &count, sizeof count);
    return count <= MOST_REHEARSALS;
}

static json_int_t note_launch(const struct order *order, struct span key, struct timing *timing)
{
    json_t *facts;
    const json_int_t activity =
        activity_for(key, CLASS_KERNEL, text_string(&order->kernel->name), &facts);
    const uint64_t scalars = scalars_print(order->kernel);
    uint64_t first = 0;
    if (facts) {
        memo_put(KEY_OF((uint64_t)activity, CLASS_KERNEL), &scalars, sizeof scalars);
        describe_launch(facts, order);
        session_send(facts);
    }
    memo_get(KEY_OF((uint64_t)activity, CLASS_KERNEL), &first, sizeof first);
    timing->words[SPAN_FLAGS] |= scalars == first ? SPAN_LIKE_FIRST : 0;
    return activity;
}

static cl_int pass_on(const struct order *order, cl_kernel handle, bool is_task, cl_event *event)
{
    return is_task
               ? untimed.clEnqueueTask(order->queue, handle, order->wait_count, order->waits, event)
               : untimed.clEnqueueNDRangeKernel(order->queue, handle, order->dimensions,
                                                order->offset, order->global, order->local,
                                                order->wait_count, order->waits, event);
}

static cl_int time_launch(struct order order, cl_kernel handle, bool is_task, cl_event *event)
{
    HELD struct kernel *kernel = order.kernel = object_find(&kernel_class, handle);
    order.device = QUERY(cl_device_id, clGetCommandQueueInfo, order.queue, CL_QUEUE_DEVICE);
    if (!kernel || !order.device || !order.global || order.dimensions - 1 > 2)
        return pass_on(&order, handle, is_task, event);
    const uint64_t prints[] = {kernel_print(kernel), range_print(&order)};
    const struct span key = {(const char *)prints, sizeof prints};
    struct rehearsal rehearsal = {0};
    if (wants_rehearsal(prints[0], key))
        rehearsal = rehearsal_prepare(&order);
    struct timing timing = timing_start(order.queue, event);
    awaited = handle;
    const cl_int status = pass_on(&order, handle, is_task, event_place(&timing));
    const bool ran_twin = status == CL_SUCCESS && awaited;
    timing.words[SPAN_FLAGS] = ran_twin ? SPAN_WITH_CHECKS : 0;
    const json_int_t activity = status == CL_SUCCESS ? note_launch(&order, key, &timing) : -1;
    const json_int_t length = rehearse(&rehearsal, &order, ran_twin ? *event_place(&timing) : NULL);
    if (length >= 0)
        session_send(json_pack("{sI sI}", "rehearsed", activity, "ns", length));
    if (status == CL_SUCCESS)
        timing_queued(&timing, activity);
    return status;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return time_launch(
        (struct order){queue, NULL, NULL, dimensions, offset, global, local, wait_count, waits},
        kernel, false, event);
}

static cl_int task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                   const cl_event *waits, cl_event *event)
{
    static const size_t one = 1;
    return time_launch((struct order){queue, NULL, NULL, 1, NULL, &one, &one, wait_count, waits},
                       kernel, true, event);
}

void hook_timed_launches(cl_icd_dispatch *table)
{
    driver_launch = driver.clEnqueueNDRangeKernel;
    driver_task = driver.clEnqueueTask;
    driver.clEnqueueNDRangeKernel = launch_below;
    driver.clEnqueueTask = task_below;
    table->clEnqueueNDRangeKernel = launch;
    table->clEnqueueTask = task;
}
