#include "layer/emulate/demands.h"
#include "layer/emulate/dialect.h"
#include "layer/record/attempts.h"
#include "layer/record/recording.h"

#include <stdlib.h>

cl_icd_dispatch tracked_calls;
struct whereabouts *whereabouts;

const struct profile *worn_profile(void)
{
    const struct profile *profile = &session->settings.triage.profile;
    return *profile->name ? profile : NULL;
}

void hook_triage_below(cl_icd_dispatch *table)
{
    const char *folder = getenv(SESSION_VARIABLE);
    native_driver = *table;
    whereabouts = folder ? whereabouts_map(folder, false) : NULL;
    attempts_live_in(folder);
    hook_disguise(table);
}

static cl_int launch(cl_kernel handle, struct launching call)
{
    HELD struct kernel *kernel = call.kernel = object_find(&kernel_class, handle);
    size_t chosen[3];
    call.device = QUERY(cl_device_id, clGetCommandQueueInfo, call.queue, CL_QUEUE_DEVICE);
    if (!kernel || !call.device || !call.dimensions || call.dimensions > 3)
        return pass_launch(&tracked_calls, &call, handle, call.event);
    cl_int status = demand_launch(&call, chosen);
    if (status != CL_SUCCESS || !call.global)
        return status ? status : pass_launch(&tracked_calls, &call, handle, call.event);

    cl_event own = NULL;
    struct recording *recording = recording_begin(&call);
    struct watched_launch watched;
    const bool is_first = attempt_launch_begin(&watched, &call);
    cl_event *event = call.event || !(recording || is_first) ? call.event : &own;
    note_in_flight(&call);
    status = pass_launch(&tracked_calls, &call, handle, event);
    attempt_launch_end(&watched, status == CL_SUCCESS && event ? *event : NULL);
    if (recording)
        recording_end(recording, status == CL_SUCCESS ? *event : NULL);
    if (own)
        driver.clReleaseEvent(own);
    return status;
}

static cl_int launch_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                           const size_t *offset, const size_t *global, const size_t *local,
                           cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return launch(kernel, (struct launching){queue, NULL, NULL, false, dimensions, offset, global,
                                             local, wait_count, waits, event});
}

/* Here a task is one work-item. */
static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                          const cl_event *waits, cl_event *event)
{
    static const size_t one = 1;
    return launch(kernel, (struct launching){queue, NULL, NULL, true, 1, NULL, &one, &one,
                                             wait_count, waits, event});
}

void hook_triage_above(cl_icd_dispatch *table)
{
    tracked_calls = *table;
    table->clEnqueueNDRangeKernel = launch_range;
    table->clEnqueueTask = launch_task;
    hook_demands(table);
    hook_polling(table);
    hook_dialect(table);
    hook_capture(table);
    hook_calls(table);
}
