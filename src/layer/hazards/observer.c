/* Tells the order graph what each of the program's calls means for it. */
#include "layer/hazards/aliases.h"
#include "layer/hazards/early_uses.h"
#include "layer/hazards/hangs.h"
#include "layer/hazards/host_ranges.h"
#include "layer/hazards/storage.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

/* `queue` may be NULL. */
static struct command *command_in(const struct queue *queue, enum command_kind kind,
                                  const struct call *call)
{
    struct command *command = command_new(kind, call->function->name);
    if (command && queue) {
        command->queue = queue->order;
        command->is_in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }
    return command;
}

#define COMMANDS __attribute__((cleanup(objects_drop))) struct text

/* The commands of the call's wait list, each held; NULL for one that is not known. */
static struct text listed_commands(const struct call *call)
{
    const struct wait_list waits = call_wait_list(call);
    struct text list = {0};
    for (size_t i = 0; waits.events && i < waits.count; i++) {
        HELD struct event *event = object_find(&event_class, waits.events[i]);
        objects_append(&list, command_of(event));
    }
    return list;
}

/* Passes on a call that waits for its wait list and for its queue, if it has one. */
static void continue_waiting(struct call *call)
{
    const bool may_hang = unset_user_events && session->settings.checks & GROUP_SYNC;
    struct waiter waiter = {0};
    HELD struct command *wait =
        may_hang ? command_in(call_first_object(call), COMMAND_WAIT, call) : NULL;
    if (wait) {
        COMMANDS listed = listed_commands(call);
        HOLD_ORDER_LOCK;
        command_enter(wait, &listed, call->function->id == CALL_clFinish);
        if (wait->is_blocked)
            begin_monitoring(&waiter, wait);
    }
    call_continue(call);
    end_wait(&waiter);
}

static const enum command_kind kinds[FUNCTION_COUNT] = {
    [CALL_clEnqueueMarker] = COMMAND_MARKER,
    [CALL_clEnqueueMarkerWithWaitList] = COMMAND_MARKER,
    [CALL_clEnqueueBarrier] = COMMAND_BARRIER,
    [CALL_clEnqueueBarrierWithWaitList] = COMMAND_BARRIER,
    [CALL_clEnqueueWaitForEvents] = COMMAND_BARRIER};

static void attach_to_event(struct command *command, cl_event handle)
{
    HELD struct event *event = object_find(&event_class, handle);
    if (event)
        event->command = object_hold(command);
}

static void enter_command(struct call *call, struct command *command)
{
    const size_t mapped =
        call->function->returns == RETURNS_POINTER ? call_transfer(call)->mapping.size : 0;
    COMMANDS listed = listed_commands(call);
    HOLD_ORDER_LOCK;
    command_enter(command, &listed, command->kind != COMMAND_PLAIN);
    if (call_blocks(call)) {
        mark_complete(command);
        return;
    }
    EACH_IN (const struct host_range, range, command->ranges)
        add_host_range(*range);
    if (mapped)
        add_host_range(
            (struct host_range){command, call->result, box_of_run(0, mapped), .writes = true});
}

static void follow_command(struct call *call)
{
    const struct queue *queue = call_first_object(call);
    HELD struct command *command =
        queue && queue->order ? command_in(queue, kinds[call->function->id], call) : NULL;
    if (!command) {
        orders_unseen = true;
        call_continue(call);
        return;
    }
    command->runs_on_host = call_callback(call);
    if (session->settings.checks & (GROUP_API | GROUP_HAZARD))
        add_effects(call, command);
    if (session->settings.checks & GROUP_API && command->has_shared_bytes)
        check_aliases(command);
    if (command->ranges.length)
        expect_changes(command);
    if (call_blocks(call))
        continue_waiting(call);
    else
        call_continue(call);
    if (call->status == CL_SUCCESS)
        enter_command(call, command);
    if (call->status == CL_SUCCESS && !call_blocks(call))
        watch_result(call, command);
    if (call->status == CL_SUCCESS && call_event(call))
        attach_to_event(command, *call_event(call));
    text_free(&command->ranges);
}

static void add_queue(struct call *call)
{
    HELD struct queue *queue = object_find(&queue_class, call->result);
    if (queue)
        queue->order = queue_order_new();
}

static void note_queue_finished(struct call *call)
{
    const struct queue *queue = call_first_object(call);
    if (queue)
        note_queue_complete(queue->order);
}

static void wait_for_events(struct call *call)
{
    continue_waiting(call);
    if (call->status != CL_SUCCESS && call->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        return;
    COMMANDS listed = listed_commands(call);
    EACH_IN (struct command *, command, listed)
        note_command_complete(*command);
}

static void read_status(struct call *call, const struct clGetEventInfo_args *args)
{
    cl_int status = CL_QUEUED;
    if (args->param_name == CL_EVENT_COMMAND_EXECUTION_STATUS && args->param_value)
        memcpy(&status, args->param_value, sizeof status);
    if (status <= CL_COMPLETE)
        note_command_complete(command_of(call_first_object(call)));
}

/* These times are given only for a command that is complete. */
static void read_time(struct call *call, const struct clGetEventProfilingInfo_args *args)
{
    if (args->param_name >= CL_PROFILING_COMMAND_END)
        note_command_complete(command_of(call_first_object(call)));
}

static void add_user_event(struct call *call)
{
    HELD struct command *command = command_new(COMMAND_USER_EVENT, call->function->name);
    attach_to_event(command, call->result);
}

/* A command may begin as soon as the driver has the event's status, so the graph has it first. */
static void set_status(struct call *call, const struct clSetUserEventStatus_args *args)
{
    const struct event *event = call_first_object(call);
    if (event && event->is_user && args->execution_status <= CL_COMPLETE)
        set_user_event(command_of(event), args->execution_status < CL_COMPLETE);
}

static void add_memory(struct call *call)
{
    HELD struct memory *memory = object_find(&memory_class, call->result);
    if (memory && memory->host) {
        track_backing(memory);
        note_host_buffer(memory);
    }
}

static struct memory *whole_memory(const struct call *call)
{
    struct memory *memory = call_first_object(call);
    return memory ? whole_of(memory, &(size_t){0}) : NULL;
}

static void note_destructor(struct call *call)
{
    struct memory *whole = whole_memory(call);
    if (whole)
        whole->has_callback = true;
}

/* The callback tells the program that the object's commands are complete, and may come at once. */
static void expect_destructor(struct call *call)
{
    const struct memory *whole = whole_memory(call);
    if (!whole || !whole->has_callback)
        return;
    HOLD_ORDER_LOCK;
    keep_written_ranges();
    mark_uses_complete(whole->storage);
}

/* An allocation that a command may still use is kept from the driver. A blocking free waits for
 * any command that may, which can be any kernel. */
static void free_svm(struct call *call, const struct clSVMFree_args *args)
{
    void *base = args->svm_pointer;
    HELD struct allocation *allocation = svm_find((uintptr_t)base);
    if (!allocation || allocation->base != (uintptr_t)base)
        return;
    if (is_blocking_free(call)) {
        assume_all_complete();
        disown_ranges(base);
    }
    if (note_free(base, allocation->kind == ALLOCATION_SVM ? "an SVM allocation"
                                                           : "unified shared memory")) {
        svm_forget(allocation->base);
        call_answer(call, CL_SUCCESS);
    }
}

static void note_other_callback(struct call *call)
{
    if (call_callback(call))
        has_unseen_callbacks = true;
    if (call->function->id == CALL_clSetContextDestructorCallback)
        orders_unseen = true;
}

/* GROUP_API has the findings about memory that is freed too soon, and GROUP_SYNC endless waits. */
void observe_hazards(void)
{
    if (!(session->settings.checks & (GROUP_API | GROUP_HAZARD | GROUP_SYNC)))
        return;
    watch_frees();
    HOOK_EACH(PHASE_BEFORE,
              parameter_with(function, ROLE_CALLBACK) && !IS(clSetEventCallback) &&
                  function->makes != HANDLE_CONTEXT,
              note_other_callback);
    HOOK_EACH(PHASE_AROUND, function->enqueues, follow_command);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_QUEUE, add_queue);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_MEMORY, add_memory);
    AROUND(clFinish, continue_waiting);
    ON_SUCCESS(clFinish, note_queue_finished);
    ON_SUCCESS(clSetCommandQueueProperty, note_queue_finished);
    AROUND(clWaitForEvents, wait_for_events);
    ON_SUCCESS(clGetEventInfo, read_status);
    ON_SUCCESS(clGetEventProfilingInfo, read_time);
    AROUND(clSetEventCallback, follow_callback);
    ON_SUCCESS(clCreateUserEvent, add_user_event);
    BEFORE(clSetUserEventStatus, set_status);
    BEFORE(clSetMemObjectDestructorCallback, note_destructor);
    BEFORE(clReleaseMemObject, expect_destructor);
    BEFORE(clSVMFree, free_svm);
}
