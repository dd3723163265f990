#include "layer/record/calls.h"

#include "layer/objects/handles.h"
#include "os/clock.h"
#include "os/process.h"

/* To ask for it is a system call. */
static int32_t pid;

static void learn_pid(void)
{
    pid = os_process_id();
}

bool claim_slot(_Atomic int32_t *owner)
{
    int32_t nobody = 0;
    return !*owner && atomic_compare_exchange_strong(owner, &nobody, pid);
}

static struct call_slot *enter(const struct function *function)
{
    static _Thread_local unsigned usual;
    for (int tries = 0; tries < CALL_SLOTS; tries++, usual = (usual + 1) % CALL_SLOTS) {
        struct call_slot *slot = &session->calls[usual];
        if (claim_slot(&slot->pid)) {
            strncpy(slot->name, function->name, sizeof slot->name - 1);
            return slot;
        }
    }
    return NULL;
}

static void note_call(struct call *call)
{
    struct call_slot *slot = enter(call->function);
    const struct function *function = call->function;
    const bool waits = slot && (IS(clFinish) || IS(clWaitForEvents) || call_blocks(call));
    if (waits) {
        slot->queue = call_queue(call);
        slot->has_open_user_events = has_open_user_events();
        slot->waiting_since = os_seconds();
    }
    call_continue(call);
    if (waits)
        slot->waiting_since = 0;
    if (slot)
        atomic_store_explicit(&slot->pid, 0, memory_order_release);
}

static struct queue_slot *slot_of(cl_command_queue queue)
{
    for (int i = 0; i < QUEUE_SLOTS; i++)
        if (session->queues[i].queue == queue && session->queues[i].pid == pid)
            return &session->queues[i];
    return NULL;
}

void note_in_flight(const struct launching *launching)
{
    struct queue_slot *slot = slot_of(launching->queue);
    for (int i = 0; !slot && i < QUEUE_SLOTS; i++) {
        if (claim_slot(&session->queues[i].pid)) {
            slot = &session->queues[i];
            slot->launches = 0;
            slot->queue = launching->queue;
        }
    }
    if (slot)
        strncpy(slot->kernels[slot->launches++ % NAMES_KEPT], text_string(&launching->kernel->name),
                NAME_BYTES - 1);
}

static void note_wait(cl_command_queue queue)
{
    struct queue_slot *slot = queue ? slot_of(queue) : NULL;
    if (slot) {
        slot->queue = NULL;
        slot->pid = 0;
    }
}

static void after_queue_call(struct call *call)
{
    if (call->function->id == CALL_clFinish || call_blocks(call))
        note_wait(call_queue(call));
}

static void after_events(const struct clWaitForEvents_args *args)
{
    if (args->num_events)
        note_wait(
            QUERY(cl_command_queue, clGetEventInfo, args->event_list[0], CL_EVENT_COMMAND_QUEUE));
}

void observe_calls_in_flight(void)
{
    learn_pid();
    os_at_fork(NULL, NULL, learn_pid);
    HOOK_EACH(PHASE_AROUND, true, note_call);
    HOOK_EACH(PHASE_SUCCESS, parameter_with(function, ROLE_BLOCKING), after_queue_call);
    ON_SUCCESS(clFinish, after_queue_call);
    ON_SUCCESS(clWaitForEvents, after_events);
}
