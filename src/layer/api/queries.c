/* Queries. Asking is how a program finds out what a driver has, so most failures are no mistake. */
#include "layer/api/rules.h"

SHARED_RULE(CHECKS, IS(clGetImageInfo) || IS(clGetPipeInfo), check_memory_type)
{
    const struct memory *memory = call_first_object(call);
    const bool wants_image = call->function->id == CALL_clGetImageInfo;
    if (memory && (wants_image ? !memory->facts.axes : memory->facts.type != CL_MEM_OBJECT_PIPE))
        violation(call, "invalid-handle", CL_INVALID_MEM_OBJECT,
                  "ask clGetMemObjectInfo for CL_MEM_TYPE first",
                  "is given a memory object that is not %s", wants_image ? "an image" : "a pipe");
}

RULE(CHECKS, clGetKernelArgInfo, check_index)
{
    const struct kernel *kernel = args->objects.kernel;
    if (kernel && args->arg_indx >= kernel->count)
        violation(call, "kernel-argument", CL_INVALID_ARG_INDEX, "",
                  "asks about argument %u of kernel `%s`, which has %u", args->arg_indx,
                  text_string(&kernel->name), kernel->count);
}

/* A query's last three parameters are its room, its answer, and where the answer's size goes. This
 * gives how many bytes the answer takes, or 0 if it is not told. */
static size_t answer_size(const struct call *call)
{
    const struct call_parameter *room = last_parameter(call->function) - 2;
    cl_ulong args[2 * MOST_PARAMETERS];
    struct call query = *call;
    size_t size = 0;
    query.args = memcpy(args, call->args, call->function->args_size);
    query.refusal = NULL;
    call_replace(&query, room, &(size_t){0});
    call_replace(&query, room + 1, (const void *)&(void *){NULL});
    call_replace(&query, room + 2, (const void *)&(size_t *){&size});
    call_continue(&query);
    json_decref(query.refusal);
    return query.status == CL_SUCCESS ? size : 0;
}

/* Intel's driver clears all of the room. Where the answer itself fits, the call goes on with no
 * more room than that. */
SHARED_RULE(CHECKS, parameter_with(function, ROLE_QUERY), check_room)
{
    const struct call_parameter *parameter = last_parameter(call->function) - 2;
    const size_t room = call_number(call, parameter);
    const void *answer = call_pointer(call, parameter + 1);
    if (!answer || !host_fault_of(answer, room).kind)
        return;
    const size_t needed = answer_size(call);
    check_host(call, answer, room, true);
    if (needed && needed <= room && !host_fault_of(answer, needed).kind) {
        call->verdict->is_withheld = false;
        call_replace(call, parameter, &needed);
    }
}

/* The answer is a list of the program's pointers, each to room for a device's binary. */
RULE(CHECKS, clGetProgramInfo, check_binaries)
{
    SCOPED struct text sizes = {0};
    void *const *rooms = args->param_value;
    if (!rooms || args->param_name != CL_PROGRAM_BINARIES)
        return;
    QUERY_BYTES(&sizes, clGetProgramInfo, args->program, CL_PROGRAM_BINARY_SIZES);
    for (size_t i = 0; sizes.length <= args->param_value_size && i < sizes.length / sizeof(size_t);
         i++)
        if (rooms[i])
            check_host(call, rooms[i], ((size_t *)sizes.bytes)[i], true);
    finding_set(call->verdict->finding, "hint",
                "CL_PROGRAM_BINARIES takes a list of pointers, each to the bytes that "
                "CL_PROGRAM_BINARY_SIZES asks for");
}

SHARED_RULE(EXPLAINS, parameter_with(function, ROLE_QUERY), explain_query)
{
    const struct call_parameter *parameter = last_parameter(call->function) - 2;
    const size_t room = call_number(call, parameter);
    const size_t needed = call->status == CL_INVALID_VALUE && call_pointer(call, parameter + 1)
                              ? answer_size(call)
                              : 0;
    if (needed > room)
        MISTAKE(CL_INVALID_VALUE,
                "use the type that the query is specified with, or ask for its size first",
                "has room for %zu bytes, and the answer takes %zu", room, needed);
    else if (call->status == CL_INVALID_VALUE || call->status == CL_INVALID_OPERATION)
        call->verdict->is_probe = true;
}

RULE(EXPLAINS, clGetEventProfilingInfo, explain_profiling)
{
    const struct event *event = args->objects.event;
    if (!event || call->status != CL_PROFILING_INFO_NOT_AVAILABLE)
        return;
    const struct object *queue = event->object.parent;
    if (event->is_user)
        MISTAKE(call->status, "only commands are timed", "asks for the times of a user event");
    if (!queue || queue->class != &queue_class)
        return;
    if (((const struct queue *)queue)->properties & CL_QUEUE_PROFILING_ENABLE)
        MISTAKE(call->status, "wait for the event first",
                "asks for the times of a command that has not finished");
    else
        finding_add_note(MISTAKE(call->status, "make the queue with CL_QUEUE_PROFILING_ENABLE",
                                 "asks for the times of a command whose queue does not keep them"),
                         &queue->made, "the queue was made at");
}

/* The specification gives the code of a dead queue for the size of a host's queue. */
RULE(EXPLAINS, clGetCommandQueueInfo, explain_queue_size)
{
    call->verdict->is_probe =
        args->param_name == CL_QUEUE_SIZE && call->status == CL_INVALID_COMMAND_QUEUE;
}
