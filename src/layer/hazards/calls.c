#include "layer/hazards/calls.h"

#include "layer/objects/unseen.h"
#include "layer/hazards/effects.h"
#include "layer/hazards/loans.h"
#include "layer/hazards/storage.h"
#include "layer/objects/handles.h"
#include "layer/objects/svm.h"

static struct command *command_of(const struct event *event)
{
    return event ? (struct command *)event->command : NULL;
}

static bool is_in_order(const struct queue *queue)
{
    return !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* The commands of the call's list of events, each held; NULL for one that is not known. */
static struct text listed_commands(const struct call *call)
{
    const char *at = strchr(call->letters, 'e');
    const cl_event *events = at ? POINTER(at - call->letters) : NULL;
    struct text list = {0};
    for (size_t i = 0; events && i < NUMBER(at - call->letters - 1); i++) {
        HELD struct event *event = object_find(&event_class, events[i]);
        struct command **room = text_grow(&list, sizeof *room);
        if (room)
            *room = object_hold(command_of(event));
    }
    return list;
}

static void drop_commands(struct text *list)
{
    EACH_IN (struct command *, command, *list)
        object_drop(*command);
    text_free(list);
}

/* It needs the lock. */
static void place(struct command *command, const struct queue *queue, const struct text *listed,
                  bool may_follow_all)
{
    EACH_IN (struct command *, earlier, *listed)
        command_follow(command, *earlier);
    if (queue)
        command_follow_queue(command, queue->record, may_follow_all && !listed->length);
}

static void begin_wait(const struct call *call, const struct queue *queue, struct passage *passage)
{
    if (!has_closed_gates() || !(session->settings.checks & GROUP_SYNC))
        return;
    HELD struct command *wait = command_new(COMMAND_WAIT, call->name);
    struct text listed = listed_commands(call);
    order_lock();
    if (wait) {
        wait->is_in_order = queue && is_in_order(queue);
        place(wait, queue, &listed, call->function == ID_clFinish);
        command_enter(wait, NULL);
        if (wait->is_held)
            watch_waiter(&passage->waiter, wait);
    }
    order_unlock();
    drop_commands(&listed);
}

static enum command_kind kind_of(const struct call *call)
{
    switch (call->function) {
    case ID_clEnqueueMarker:
    case ID_clEnqueueMarkerWithWaitList:
        return COMMAND_MARKER;
    case ID_clEnqueueBarrier:
    case ID_clEnqueueBarrierWithWaitList:
    case ID_clEnqueueWaitForEvents:
        return COMMAND_BARRIER;
    default:
        return COMMAND_PLAIN;
    }
}

static void begin_command(const struct call *call, struct passage *passage)
{
    const struct queue *queue = call->objects[0];
    struct command *command =
        queue && queue->record ? command_new(kind_of(call), call->name) : NULL;
    if (!command) {
        orders_unseen = true;
        return;
    }
    passage->command = command;
    command->queue = queue->record;
    command->is_in_order = is_in_order(queue);
    command->runs_on_host = call->function == ID_clEnqueueNativeKernel ||
                            (call->function == ID_clEnqueueSVMFree && POINTER(3));
    if (session->settings.checks & (GROUP_API | GROUP_HAZARD))
        add_effects(call, passage);
    if (passage->loans.length) {
        order_lock();
        EACH_IN (const struct loan, loan, passage->loans)
            if (loan->writes)
                expect_change(loan);
        order_unlock();
    }
    if (blocks(call))
        begin_wait(call, queue, passage);
}

/* The callback tells the program that the object's commands are over, and may come at once. */
static void expect_destructor(struct memory *memory)
{
    size_t offset = 0;
    struct memory *whole = memory ? whole_of(memory, &offset) : NULL;
    if (!whole || !whole->has_callback)
        return;
    order_lock();
    doubt_loans();
    mark_uses_over(whole->storage);
    order_unlock();
}

static void free_svm(struct call *call)
{
    HELD struct allocation *allocation = svm_find(NUMBER(1));
    if (allocation && allocation->base == NUMBER(1) && free_lent(POINTER(1), "an SVM allocation")) {
        svm_forget(POINTER(1));
        call->is_withheld = true;
    }
}

static void note_callbacks(const struct call *call)
{
    const char *at = strchr(call->letters, 'f');
    if (at && POINTER(at - call->letters) && call->function != ID_clSetEventCallback &&
        call->letters[-1] != 'C')
        expect_unseen_calls();
}

/* A command may begin as soon as the driver has the event's status, so the graph has it first. */
void order_before(struct call *call, struct passage *passage)
{
    size_t offset = 0;
    const struct queue *queue = call->objects[0];
    const struct event *event = call->objects[0];
    note_callbacks(call);
    if (starts_with(call->name, "clEnqueue"))
        begin_command(call, passage);
    else if (call->function == ID_clWaitForEvents ||
             (call->function == ID_clFinish && queue && queue->record))
        begin_wait(call, call->function == ID_clFinish ? queue : NULL, passage);
    else if (call->function == ID_clSetUserEventStatus && event && event->is_user &&
             (cl_int)NUMBER(1) <= CL_COMPLETE)
        open_gate(command_of(event), (cl_int)NUMBER(1) < CL_COMPLETE);
    else if (call->function == ID_clSetMemObjectDestructorCallback && call->objects[0])
        whole_of(call->objects[0], &offset)->has_callback = true;
    else if (call->function == ID_clReleaseMemObject)
        expect_destructor(call->objects[0]);
    else if (call->function == ID_clSetContextDestructorCallback)
        orders_unseen = true;
    else if (call->function == ID_clSVMFree)
        free_svm(call);
}

static void enter_command(const struct call *call, struct passage *passage)
{
    const struct queue *queue = call->objects[0];
    struct command *command = passage->command;
    struct text listed = listed_commands(call);
    order_lock();
    place(command, queue, &listed, command->kind != COMMAND_PLAIN);
    command_enter(command, queue->record);
    if (blocks(call)) {
        mark_over(command);
    } else {
        EACH_IN (const struct loan, loan, passage->loans)
            add_loan(*loan);
        if (call->letters[-1] == 'p' && call->mapping.size)
            add_loan((struct loan){command, call->result, box_of_run(0, call->mapping.size),
                                   .writes = true});
    }
    order_unlock();
    drop_commands(&listed);
}

static void learn_of_listed(const struct call *call)
{
    struct text listed = listed_commands(call);
    EACH_IN (struct command *, command, listed)
        learn_of_command(*command);
    drop_commands(&listed);
}

/* Times are given only for a command that is complete. */
static bool tells_of_end(const struct call *call)
{
    cl_int status = CL_QUEUED;
    if (call->function == ID_clGetEventInfo && NUMBER(1) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        POINTER(3))
        memcpy(&status, POINTER(3), sizeof status);
    return status <= CL_COMPLETE ||
           (call->function == ID_clGetEventProfilingInfo && NUMBER(1) >= CL_PROFILING_COMMAND_END);
}

static void follow_success(const struct call *call, struct passage *passage)
{
    const struct queue *queue = call->objects[0];
    if (passage->command) {
        enter_command(call, passage);
    } else if (call->function == ID_clCreateUserEvent) {
        passage->command = command_new(COMMAND_GATE, call->name);
    } else if (queue &&
               (call->function == ID_clFinish || call->function == ID_clSetCommandQueueProperty)) {
        learn_of_queue(queue->record);
    } else if (tells_of_end(call)) {
        learn_of_command(command_of(call->objects[0]));
    } else if (call->letters[-1] == 'M') {
        HELD struct memory *memory = object_find(&memory_class, call->result);
        if (memory && memory->host)
            lend_block(memory);
    }
}

void order_after(const struct call *call, struct passage *passage)
{
    const bool has_failed_events = call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    end_wait(&passage->waiter);
    if (call->function == ID_clWaitForEvents && (!call->status || has_failed_events))
        learn_of_listed(call);
    else if (call->status == CL_SUCCESS)
        follow_success(call, passage);
    text_free(&passage->loans);
}
