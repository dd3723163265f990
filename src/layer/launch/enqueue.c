/* Launches a kernel's twin in its place or, where that cannot be, the original. */
#include "base/json.h"
#include "finding/kinds.h"
#include "layer/launch/pending.h"
#include "layer/launch/stand_in.h"
#include "layer/launch/timing.h"
#include "layer/launching.h"
#include "layer/objects/devices.h"
#include "layer/selection.h"
#include "layer/shadows/bitmaps.h"

#include <stdlib.h>

/* Names the device in the closing line. The command merges the repeats. */
static void announce(cl_device_id device)
{
    static _Thread_local cl_device_id last;
    struct text name = {0};
    if (device == last)
        return;
    last = device;
    add_device_text(&name, device, CL_DEVICE_NAME);
    session_send(json_pack("{so}", "device", json_text(span_of(&name))));
    text_free(&name);
}

/* The launch also waits for the commands that get its shadows ready. */
static cl_int enqueue_stand_in(struct launch *launch, const struct stand_in *stand_in,
                               const struct launching *given)
{
    struct text *waits = &launch->shadows.waits;
    struct launching call = *given;
    if (waits->length && !call.wait_count == !call.waits) {
        text_add_bytes(waits, (const void *)call.waits, call.wait_count * sizeof(cl_event));
        call.waits = (const cl_event *)waits->bytes;
        call.wait_count = (cl_uint)(waits->length / sizeof(cl_event));
    }
    if (waits->failed)
        return CL_OUT_OF_HOST_MEMORY;
    if (launch->twin->pace != PACE_BRIEF)
        fetch_untimed_reports();
    cl_event lent = !call.event && !given->wait_count && may_go_untimed(launch, stand_in)
                        ? report_lend_event(launch->report)
                        : NULL;
    const cl_int status = pass_launch(&driver, &call, stand_in->handle, lent ? NULL : &launch->ran);
    launch->is_untimed = lent && status == CL_SUCCESS;
    if (launch->is_untimed)
        launch->ran = lent;
    else if (lent)
        driver.clReleaseEvent(lent);
    return status;
}

/* Gives NULL, or why the twin did not run. */
static const char *enqueue_twin(struct launch *launch, const struct launching *call, cl_int *status)
{
    struct stand_in *stand_in;
    do {
        const char *refusal = ready_stand_in(launch, call->queue, &stand_in);
        if (refusal)
            return refusal;
        *status = enqueue_stand_in(launch, stand_in, call);
    } while (*status == CL_OUT_OF_RESOURCES && make_room_for_group(stand_in, &launch->range));
    stand_in->launches++;
    stand_in->repeats++;
    return *status == CL_SUCCESS ? NULL
                                 : "the driver has not the resources for its checked copy at this "
                                   "work-group size";
}

static void note_gaps(struct launch *launch)
{
    size_t index;
    const json_t *gap;
    json_array_foreach (json_object_get(launch->twin->manifest, "gaps"), index, gap) {
        json_t *site = twin_site(launch->twin, (unsigned)integer_at(gap, "site"));
        note_unchecked(launch, site, "has a part that is not checked: %s",
                       string_at(gap, "reason"));
        json_decref(site);
        launch->is_partial = true;
    }
    if (launch->shadows.shortfall)
        note_unchecked(launch, NULL, "is not checked for races, or for unset local memory: %s",
                       launch->shadows.shortfall);
    if (launch->shadows.lacks_bitmap)
        note_unchecked(launch, NULL,
                       "is not checked for unset values in a buffer whose shadow does not fit, or "
                       "is on another device");
    launch->is_partial |= launch->shadows.shortfall || launch->shadows.lacks_bitmap;
    for (cl_uint i = 0; i < launch->kernel->count; i++) {
        if (launch->arguments[i].word >> CLSAN_FLAGS_SHIFT & CLSAN_TRUSTED) {
            const json_t *declared =
                twin_arguments(launch->twin, text_string(&launch->kernel->name));
            note_unchecked(launch, NULL,
                           "is not checked against the size of `%s`, which points into neither a "
                           "buffer nor an SVM allocation",
                           string_at(json_array_get(declared, i), "name"));
            launch->is_partial = true;
        }
    }
}

/* Program-scope variables live in the twin or in the original, whichever ran first. */
static cl_int run_original(struct launch *launch, const struct launching *call, const char *refusal,
                           cl_int twin_status)
{
    if (twin_shares_variables(launch->twin) && launch->twin->has_run) {
        note_unchecked(launch, NULL,
                       "could not be launched beside the kernels that it shares "
                       "variables with: %s",
                       refusal);
        return twin_status;
    }
    fetch_untimed_reports();
    const cl_int status = pass_launch(&driver, call, launch->kernel->object.handle, &launch->ran);
    if (status != CL_SUCCESS)
        return status;
    if (twin_shares_variables(launch->twin))
        launch->twin->is_shunned = true;
    note_unseen_writes(launch->kernel, call->queue);
    note_unchecked(launch, NULL, "ran unchecked: %s", refusal);
    launch_unbind(launch);
    session->excused++;
    launch->slowdown = 1;
    return status;
}

static cl_int run(struct launch *launch, const struct launching *call)
{
    struct kernel *kernel = launch->kernel;
    cl_int status = CL_INVALID_KERNEL_ARGS;
    pthread_mutex_lock(&kernel->lock);
    const char *refusal = enqueue_twin(launch, call, &status);
    pthread_mutex_unlock(&kernel->lock);
    if (refusal && (status = run_original(launch, call, refusal, status)) != CL_SUCCESS) {
        launch_free(launch);
        return status;
    }
    session->launches++;
    if (call->event)
        driver.clRetainEvent(*call->event = launch->ran);
    if (!refusal) {
        launch->twin->has_run = true;
        session->sampled += launch->shadows.is_sampled;
        note_gaps(launch);
        report_launched(launch->report, launch->ran);
        note_writes(launch, call->queue);
    }
    watch_launch(launch);
    return CL_SUCCESS;
}

static cl_int launch_kernel(cl_kernel handle, const struct launching *call)
{
    HELD struct kernel *kernel = object_find(&kernel_class, handle);
    cl_device_id device = QUERY(cl_device_id, clGetCommandQueueInfo, call->queue, CL_QUEUE_DEVICE);
    const bool is_wanted =
        session->settings.checks & GROUPS_ON_DEVICE || session->settings.kernel_timeout > 0;
    const bool is_left_out = kernel && device && is_wanted && !is_launch_chosen(kernel, device);
    const struct range range = range_of(call);
    struct launch *launch =
        kernel && device && is_wanted && !is_left_out ? launch_new(kernel, &range) : NULL;
    if (device)
        announce(device);
    if (launch) {
        launch->device = device;
        stack_capture(&launch->stack);
        start_timing(launch);
        return run(launch, call);
    }
    fetch_untimed_reports();
    const cl_int status = pass_launch(&driver, call, handle, call->event);
    if (status == CL_SUCCESS)
        note_unseen_writes(kernel, call->queue);
    if (status == CL_SUCCESS && is_left_out) {
        count_left_out_launch();
    } else if (status == CL_SUCCESS && is_wanted) {
        count_foreign_launch(handle, "clsan did not see it made");
    } else if (status == CL_SUCCESS) {
        session->launches++;
        session->checked++;
    }
    return status;
}

static cl_int launch_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return launch_kernel(kernel, &(struct launching){queue, NULL, NULL, false, dimensions, offset,
                                                     global, local, wait_count, waits, event});
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    return launch_kernel(kernel, &(struct launching){queue, NULL, NULL, true, 0, NULL, NULL, NULL,
                                                     wait_count, waits, event});
}

void hook_launches(cl_icd_dispatch *table)
{
    table->clEnqueueNDRangeKernel = launch_range;
    table->clEnqueueTask = launch_task;
}
