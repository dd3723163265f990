/* Launches a kernel's twin in its place or, where that cannot be, the original. */
#include "layer/call/launching.h"
#include "layer/launch/batches.h"
#include "layer/launch/in_flight.h"
#include "layer/launch/selection.h"
#include "layer/launch/watchdog.h"
#include "layer/objects/command_buffer.h"
#include "layer/shadows/init_state.h"
#include "layer/tracing/changes.h"
#include "layer/wording/launch.h"

static struct os_pattern *chosen_kernels;

/* Names the device in the closing line. The command merges the repeats. */
static void announce(cl_device_id device)
{
    static _Thread_local cl_device_id last;
    SCOPED struct text name = {0};
    if (device == last)
        return;
    last = device;
    add_device_text(&name, device, CL_DEVICE_NAME);
    send_device(text_string(&name));
}

/* The launch also waits for the commands that get its shadows ready. */
static cl_int enqueue_prepared(struct launch *launch, cl_kernel twin, const struct launching *given)
{
    struct text *waits = &launch->shadows.waits;
    struct launching call = *given;
    if (waits->length && !call.waits.count == !call.waits.events)
        call.waits = joined_waits(waits, call.waits);
    if (waits->failed)
        return CL_OUT_OF_HOST_MEMORY;
    if (!is_brief(launch))
        fetch_untimed_batches();
    cl_event shared = !call.event && !given->waits.count && may_go_untimed(launch)
                          ? fault_buffer_share_event(launch->faults)
                          : NULL;
    const cl_int status = enqueue_launch(&call, twin, shared ? NULL : &launch->ran);
    launch->is_untimed = shared && status == CL_SUCCESS;
    if (launch->is_untimed)
        launch->ran = shared;
    else if (shared)
        driver.clReleaseEvent(shared);
    return status;
}

/* Gives NULL, or why the twin did not run. The caller has the kernel's lock. */
static const char *enqueue_twin(struct launch *launch, const struct launching *call, cl_int *status)
{
    struct planner *planner = planner_for(call->kernel, call->device);
    if (!planner)
        return NO_MEMORY_FOR_TWIN;
    struct twin_kernel *twin = &planner->twin_kernel;
    do {
        const char *refusal = prepare_launch(launch, planner, call->queue);
        if (refusal)
            return refusal;
        launch->slowdown = slowdown_of(&launch->shadows, twin->variant);
        launch->time = note_launch_changes(call->kernel, &launch->plan);
        *status = enqueue_prepared(launch, twin->handle, call);
    } while (
        *status == CL_OUT_OF_RESOURCES &&
        twin_kernel_make_room(twin, launch->plan.twin, call->device, launch->plan.range.local));
    /* The driver has its own copy. */
    text_free(&launch->shadows.layout);
    if (*status == CL_SUCCESS && !launch->shadows.shortfall)
        note_turn(&launch->plan, &launch->shadows.turn);
    keep_values(&launch->plan, &launch->values);
    planner_count_launch(planner);
    return *status == CL_SUCCESS ? NULL
                                 : "the driver has not the resources for its checked copy at this "
                                   "work-group size";
}

static void note_gaps(struct launch *launch)
{
    const struct manifest *manifest = &launch->plan.twin->manifest;
    for (size_t i = 0; i < manifest->gaps.count; i++) {
        const struct gap *gap = &manifest->gaps.rows[i];
        json_auto_t *site = gap->site < manifest->sites.count
                                ? place_json(&manifest->sites.rows[gap->site].place)
                                : NULL;
        note_unchecked(launch, site, "has a part that is not checked: %s", gap->reason);
    }
    if (launch->shadows.shortfall)
        note_unchecked(launch, NULL, "is not checked for races, or for unset local memory: %s",
                       launch->shadows.shortfall);
    if (launch->shadows.lacks_bitmap)
        note_unchecked(launch, NULL,
                       "is not checked for unset values in a buffer whose shadow does not fit, or "
                       "is on another device");
    for (cl_uint i = 0; i < launch->plan.kernel->count; i++)
        if (flags_of(&launch->plan.arguments[i]) & CLSAN_TRUSTED)
            note_unchecked(launch, NULL,
                           "is not checked against the size of `%s`, which points into neither a "
                           "buffer nor an SVM allocation",
                           argument_name(&launch->plan, i));
}

static cl_int enqueue_original(const struct launching *call, cl_event *event)
{
    fetch_untimed_batches();
    const cl_int status = enqueue_launch(call, call->handle, event);
    if (status == CL_SUCCESS)
        note_unseen_writes(call->kernel, call->queue);
    note_launch_changes(call->kernel, NULL);
    return status;
}

/* Program-scope variables live in the twin or in the original, whichever ran first. */
static cl_int fall_back(struct launch *launch, const struct launching *call, const char *refusal,
                        cl_int twin_status)
{
    struct twin *twin = launch->plan.twin;
    if (twin_shares_variables(twin) && twin->has_run) {
        note_unchecked(launch, NULL,
                       "could not be launched beside the kernels that it shares "
                       "variables with: %s",
                       refusal);
        return twin_status;
    }
    const cl_int status = enqueue_original(call, &launch->ran);
    if (status != CL_SUCCESS)
        return status;
    if (twin_shares_variables(twin))
        twin->original_has_run = true;
    note_unchecked(launch, NULL, "ran unchecked: %s", refusal);
    launch_unbind(launch);
    session->unchecked++;
    launch->slowdown = 1;
    return status;
}

static void run_checked(struct call *call, const struct launching *launching, struct launch *launch)
{
    call->status = CL_INVALID_KERNEL_ARGS;
    os_lock(&launching->kernel->lock);
    const char *refusal = enqueue_twin(launch, launching, &call->status);
    os_unlock(&launching->kernel->lock);
    if (refusal &&
        (call->status = fall_back(launch, launching, refusal, call->status)) != CL_SUCCESS) {
        launch_free(launch);
        return;
    }
    call->launch_number = launch->number = ++session->launches;
    if (launching->event)
        driver.clRetainEvent(*launching->event = launch->ran);
    if (!refusal) {
        call->ran_twin = launch->plan.twin->has_run = true;
        session->sampled += launch->shadows.is_sampled || launch->shadows.turn.is_left_out;
        session->unwatched += launch->shadows.turn.is_left_out;
        note_gaps(launch);
        fault_buffer_launched(launch->faults, launch->ran);
        note_writes(&launch->shadows, &launch->plan, launching->queue, launch->ran);
    }
    watch_launch(launch);
}

/* A kernel that shares program-scope variables is always checked, since they live in its twin. */
static bool is_left_out(const struct launching *call)
{
    const char *name = text_string(&call->kernel->name);
    if (selection_takes(chosen_kernels, name))
        return false;
    HELD struct twin *twin = twin_for(program_of(call->kernel), call->device, name);
    return !twin_shares_variables(twin);
}

static void launch_kernel(struct call *call)
{
    const struct launching launching = launching_of(call);
    const bool is_wanted =
        session->settings.checks & GROUPS_ON_DEVICE || session->settings.kernel_timeout > 0;
    const bool can_check = is_wanted && launching.kernel && launching.device;
    const bool is_skipped = can_check && is_left_out(&launching);
    const struct range range = range_of_launch(call);
    struct launch *launch =
        can_check && !is_skipped ? launch_new(launching.kernel, launching.device, &range) : NULL;
    if (launching.device)
        announce(launching.device);
    if (launch) {
        run_checked(call, &launching, launch);
    } else if ((call->status = enqueue_original(&launching, launching.event)) != CL_SUCCESS) {
        return;
    } else if (is_wanted && !is_skipped) {
        count_foreign_launch(launching.handle, "clsan did not see it made");
    } else {
        session->launches++;
        ++*(is_skipped ? &session->unchecked : &session->checked);
        session->left_out += is_skipped;
    }
}

static void count_recorded(const struct kernel *kernel, cl_device_id device, const char *reason)
{
    HELD struct twin *twin = twin_for(program_of(kernel), device, text_string(&kernel->name));
    if (twin_shares_variables(twin) && !twin->has_run)
        twin->original_has_run = true;
    SCOPED struct text text =
        text_new("its command buffer was given to %s, which clsan could not follow%s", reason,
                 twin_shares_variables(twin) && twin->has_run
                     ? "; it does not see what checked launches left in its program's variables"
                     : "");
    count_foreign_launch(kernel->object.handle, text_string(&text));
}

/* Only a command buffer that cannot be replayed gets as far as the driver. */
static void count_command_buffer(const struct clEnqueueCommandBufferKHR_args *args)
{
    const struct command_buffer *buffer = args->objects.command_buffer;
    if (!buffer) {
        count_foreign_launch(NULL, "clsan did not see its command buffer made");
        return;
    }
    for (size_t i = 0; i < buffer->lost_launches; i++)
        count_foreign_launch(NULL, "clsan could not copy it from its command buffer");
    EACH_IN (const struct recorded_command, command, buffer->commands)
        if (command->kernel)
            count_recorded(
                command->kernel,
                device_of_queue(((cl_command_queue *)buffer->queues.bytes)[command->queue]),
                buffer->unknown_call ? buffer->unknown_call : "a function");
}

void observe_launches(void)
{
    if (*session->settings.kernels)
        chosen_kernels = os_pattern_new(session->settings.kernels, NULL, 0);
    hook_launches(PHASE_AROUND, launch_kernel);
    ON_SUCCESS(clEnqueueCommandBufferKHR, count_command_buffer);
}
