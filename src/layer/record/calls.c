/* Notes which call each thread is in, and which launches are in flight, for the command to tell of
 * a crash. As in rules/dispatch.c, one type of function stands for all. */
#include "layer/api/call.h"
#include "layer/emulate/demands.h"

#include <unistd.h>

#define WORDS(each)                                                                           \
    each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7), each(8), each(9), \
        each(10), each(11), each(12), each(13)
#define PARAMETER(index) void *word##index
#define NAMED(index) word##index
#define PASSED(index) words[index]

typedef void *word_function(WORDS(PARAMETER));

static cl_icd_dispatch below;
static int pid;

static struct {
    char name[sizeof whereabouts->calls->name];
    const char *letters;
    size_t offset;
    int event_at, blocking_at; /* the arguments' indices, or 0 */
} functions[] = {
#define SIGNATURE(name, letters) {#name, letters, offsetof(cl_icd_dispatch, name), 0, 0},
#include "layer/api/signatures.h"
#undef SIGNATURE
};

int own_pid(void)
{
    return pid;
}

static void learn_pid(void)
{
    pid = getpid();
}

static bool claim(atomic_int *owner)
{
    int nobody = 0;
    return !*owner && atomic_compare_exchange_strong(owner, &nobody, pid);
}

static struct call_slot *enter(enum function function)
{
    static _Thread_local unsigned usual;
    for (int tries = 0; whereabouts && tries < CALL_SLOTS;
         tries++, usual = (usual + 1) % CALL_SLOTS) {
        struct call_slot *slot = &whereabouts->calls[usual];
        if (claim(&slot->pid)) {
            memcpy(slot->name, functions[function].name, sizeof slot->name);
            return slot;
        }
    }
    return NULL;
}

static struct queue_slot *slot_of(cl_command_queue queue)
{
    for (int i = 0; whereabouts && i < QUEUE_SLOTS; i++)
        if (whereabouts->queues[i].queue == queue && whereabouts->queues[i].pid == pid)
            return &whereabouts->queues[i];
    return NULL;
}

void note_in_flight(const struct launching *launching)
{
    struct queue_slot *slot = slot_of(launching->queue);
    for (int i = 0; whereabouts && !slot && i < QUEUE_SLOTS; i++) {
        if (claim(&whereabouts->queues[i].pid)) {
            slot = &whereabouts->queues[i];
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
    note_flush();
}

static void follow_queues(enum function function, void *const *words)
{
    const int event_at = functions[function].event_at,
              blocking_at = functions[function].blocking_at;
    if (function == ID_clFinish || (blocking_at && (cl_uint)(uintptr_t)words[blocking_at]))
        note_wait(words[0]);
    else if (function == ID_clWaitForEvents)
        note_wait(
            QUERY(cl_command_queue, clGetEventInfo, *(cl_event *)words[1], CL_EVENT_COMMAND_QUEUE));
    else if (function == ID_clFlush || function == ID_clReleaseCommandQueue ||
             function == ID_clSetEventCallback)
        note_flush();
    else if (event_at && words[event_at])
        note_unflushed(*(cl_event *)words[event_at]);
}

static void *take(enum function function, void *const *words)
{
    struct call_slot *slot = enter(function);
    json_decref(take_refusal());
    word_function *next = *(word_function **)((char *)&below + functions[function].offset);
    void *result = next(WORDS(PASSED));
    if (*functions[function].letters == 'p' ? result != NULL
                                            : (cl_int)(intptr_t)result == CL_SUCCESS)
        follow_queues(function, words);
    if (slot)
        atomic_store_explicit(&slot->pid, 0, memory_order_release);
    return result;
}

#define SIGNATURE(name, letters)                               \
    static void *take_##name(WORDS(PARAMETER))                 \
    {                                                          \
        return take(ID_##name, (void *const[]){WORDS(NAMED)}); \
    }
#include "layer/api/signatures.h"
#undef SIGNATURE

void hook_calls(cl_icd_dispatch *table)
{
    static word_function *const takers[] = {
#define SIGNATURE(name, letters) take_##name,
#include "layer/api/signatures.h"
#undef SIGNATURE
    };
    below = *table;
    learn_pid();
    pthread_atfork(NULL, NULL, learn_pid);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        const char *letters = functions[i].letters + 1, *event = strchr(letters, 'o');
        functions[i].event_at = event ? (int)(event - letters) : 0;
        if (starts_with(letters, "QMu."))
            functions[i].blocking_at = 2;
        else if (i == ID_clEnqueueSVMMemcpy || i == ID_clEnqueueSVMMap)
            functions[i].blocking_at = 1;
        memcpy((char *)table + functions[i].offset, (const void *)&takers[i], sizeof *takers);
    }
}
