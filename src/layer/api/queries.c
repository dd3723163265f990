/* Queries. Asking is how a program finds out what a driver has, so most failures are no mistake. */
#include "layer/api/shared.h"
#include "layer/objects/handles.h"

static void explain_profiling(struct call *call)
{
    const struct object *event = call->objects[0], *queue = event ? event->parent : NULL;
    if (event && ((const struct event *)event)->is_user)
        MISTAKE(call->status, "only commands are timed", "asks for the times of a user event");
    if (!queue || queue->class != &queue_class)
        return;
    if (((const struct queue *)queue)->properties & CL_QUEUE_PROFILING_ENABLE) {
        object_to(call, "api-error", call->status, "wait for the event first",
                  "asks for the times of a command that has not finished");
        return;
    }
    json_t *finding =
        object_to(call, "api-error", call->status, "make the queue with CL_QUEUE_PROFILING_ENABLE",
                  "asks for the times of a command whose queue does not keep them");
    finding_add_note(finding, &queue->made, "the queue was made at");
}

/* The answer is a list of the program's pointers, each to room for a device's binary. */
static void check_binaries(struct call *call)
{
    struct text sizes = {0};
    void *const *rooms = POINTER(3);
    QUERY_BYTES(&sizes, clGetProgramInfo, POINTER(0), CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0; sizes.length <= NUMBER(2) && i < sizes.length / sizeof(size_t); i++)
        if (rooms[i])
            check_host(call, rooms[i], ((size_t *)sizes.bytes)[i], true, CL_INVALID_VALUE);
    finding_set(call->finding, "hint",
                "CL_PROGRAM_BINARIES takes a list of pointers, each to the bytes that "
                "CL_PROGRAM_BINARY_SIZES asks for");
    text_free(&sizes);
}

/* Intel's driver clears all of the room. Where the answer itself fits, the call goes on with no
 * more room than that. */
static void check_room(struct call *call, const void *answer, size_t *room)
{
    if (!host_fault_of(answer, *room).kind)
        return;
    const size_t needed = answer_size(call);
    check_host(call, answer, *room, true, CL_INVALID_VALUE);
    if (needed && needed <= *room && !host_fault_of(answer, needed).kind) {
        call->is_withheld = false;
        *room = needed;
    }
}

static void check_index(struct call *call, const struct kernel *kernel)
{
    if (kernel && NUMBER(1) >= kernel->count)
        object_to(call, "kernel-argument", CL_INVALID_ARG_INDEX, "arguments count from 0",
                  "asks about argument %zu of kernel `%s`, which has %u", NUMBER(1),
                  text_string(&kernel->name), kernel->count);
}

void check_query(struct call *call)
{
    if (!strchr(call->letters, 'i'))
        return;
    const size_t last = strlen(call->letters) - 1;
    const void *answer = POINTER(last - 1);
    if (call->function == ID_clGetImageInfo && call->objects[0] &&
        !((struct memory *)call->objects[0])->facts.axes)
        object_to(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                  "ask clGetMemObjectInfo for CL_MEM_TYPE first",
                  "is given a memory object that is not an image");
    if (call->function == ID_clGetPipeInfo && call->objects[0] &&
        ((struct memory *)call->objects[0])->facts.type != CL_MEM_OBJECT_PIPE)
        object_to(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                  "ask clGetMemObjectInfo for CL_MEM_TYPE first",
                  "is given a memory object that is not a pipe");
    if (call->function == ID_clGetKernelArgInfo)
        check_index(call, call->objects[0]);
    if (answer)
        check_room(call, answer, &NUMBER(last - 2));
    if (answer && !call->is_withheld && call->function == ID_clGetProgramInfo &&
        NUMBER(1) == CL_PROGRAM_BINARIES)
        check_binaries(call);
}

/* The specification gives this query the code of a dead queue. */
static bool asks_size_of_host_queue(const struct call *call)
{
    return call->function == ID_clGetCommandQueueInfo && NUMBER(1) == CL_QUEUE_SIZE &&
           call->status == CL_INVALID_COMMAND_QUEUE;
}

void explain_query(struct call *call)
{
    const bool is_query = strchr(call->letters, 'i');
    const size_t last = strlen(call->letters) - 1;
    const size_t needed =
        is_query && call->status == CL_INVALID_VALUE && POINTER(last - 1) ? answer_size(call) : 0;
    if (needed && needed > NUMBER(last - 2))
        MISTAKE(CL_INVALID_VALUE,
                "use the type that the query is specified with, or ask for its size first",
                "has room for %zu bytes, and the answer takes %zu", NUMBER(last - 2), needed);
    else if (call->status == CL_PROFILING_INFO_NOT_AVAILABLE)
        explain_profiling(call);
    else if (asks_size_of_host_queue(call) || call->status == CL_DEVICE_NOT_FOUND ||
             call->status == CL_PLATFORM_NOT_FOUND_KHR ||
             call->status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE ||
             (is_query &&
              (call->status == CL_INVALID_VALUE || call->status == CL_INVALID_OPERATION)))
        call->is_probe = true;
}
