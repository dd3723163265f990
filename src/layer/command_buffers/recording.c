/* Keeps a copy of each command that the driver has recorded, as the call that would enqueue it. */
#include "layer/call/call.h"
#include "layer/command_buffers/kernels.h"
#include "layer/objects/context.h"
#include "layer/objects/handles.h"

/* Gives the call's result, held; or NULL. */
static struct command_buffer *track_buffer(const struct call *call)
{
    const cl_command_queue *queues = call_pointer_named(call, "queues");
    const size_t count = call_number_named(call, "num_queues");
    HELD struct context *context = object_find(
        &context_class, QUERY(cl_context, clGetCommandQueueInfo, *queues, CL_QUEUE_CONTEXT));
    HELD struct command_buffer *buffer = object_new(&command_buffer_class, context);
    if (!buffer)
        return NULL;
    text_add_bytes(&buffer->queues, (const void *)queues, count * sizeof(cl_command_queue));
    if (buffer->queues.failed)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        command_buffer_keep(buffer, queues[i]);
        driver.clRetainCommandQueue(queues[i]);
    }
    buffer->revision = command_buffer_revision(
        QUERY(cl_platform_id, clGetDeviceInfo, device_of_queue(*queues), CL_DEVICE_PLATFORM));
    object_publish(buffer, call->result);
    return object_hold(buffer);
}

static void buffer_made(struct call *call)
{
    object_drop(track_buffer(call));
}

static size_t size_with_arrays(const struct function *function)
{
    return function->args_size + (size_t)MOST_RECORDED_ARRAYS * LARGEST_RECORDED_ARRAY;
}

/* The bytes that a parameter points to, if the driver has copied them; else 0. */
static size_t array_size(const struct call *call, const struct call_parameter *parameter)
{
    if (parameter->role == ROLE_TRIPLE)
        return 3 * sizeof(size_t);
    if (strstr(parameter->name, "_work_"))
        return call_number_named(call, "work_dim") * sizeof(size_t);
    if (strcmp(parameter->name, "fill_color") == 0) {
        const struct memory *image = call_object(call, parameter_named(call->function, "image"));
        const bool is_depth = image && image->facts.format.image_channel_order == CL_DEPTH;
        return is_depth ? sizeof(cl_float) : sizeof(cl_float4);
    }
    return strcmp(parameter->name, "pattern") == 0 ? call_number_named(call, "pattern_size") : 0;
}

/* The two functions' parameters have the same names. Gives NULL if they cannot be copied. */
static void *copy_arguments(const struct call *call, struct command_buffer *buffer)
{
    const struct function *function = call->function->records;
    char *args = calloc(1, size_with_arrays(function));
    if (!args)
        return NULL;
    char *room = args + function->args_size;
    EACH_PARAMETER (to, function) {
        const struct call_parameter *from = parameter_named(call->function, to->name);
        if (!from)
            continue;
        const size_t size = array_size(call, from);
        if (size > LARGEST_RECORDED_ARRAY) {
            free(args);
            return NULL;
        }
        memcpy(args + to->offset, (const char *)call->args + from->offset, to->size);
        if (from->handle == HANDLE_MEMORY)
            command_buffer_keep(buffer, call_pointer(call, from));
        if (size && call_pointer(call, from)) {
            memcpy(room, call_pointer(call, from), size);
            memcpy(args + to->offset, (const void *)&room, sizeof room);
            room += LARGEST_RECORDED_ARRAY;
        }
    }
    return args;
}

static size_t place_of_queue(const struct command_buffer *buffer, cl_command_queue queue)
{
    EACH_IN (cl_command_queue, listed, buffer->queues)
        if (*listed == queue)
            return (size_t)(listed - (cl_command_queue *)buffer->queues.bytes);
    return 0;
}

/* A command follows its sync points, and the last command of an in-order queue or the last barrier
 * of any other. A barrier with no sync points follows all that was recorded to its queue. */
static void find_order(const struct call *call, const struct command_buffer *buffer,
                       struct recorded_command *command)
{
    const struct recorded_command *all = (const void *)buffer->commands.bytes;
    const cl_uint *points = call_pointer_named(call, "sync_point_wait_list");
    const size_t listed = points ? call_number_named(call, "num_sync_points_in_wait_list") : 0;
    const bool is_in_order =
        !is_out_of_order(((cl_command_queue *)buffer->queues.bytes)[command->queue]);
    const bool follows_all = command->is_barrier && !listed;
    bool has_fence = false;
    size_t found = 0;
    for (size_t at = buffer->commands.length / sizeof *all;
         at-- > 0 && !(has_fence && found == listed);) {
        const size_t before = found;
        for (size_t i = 0; i < listed; i++)
            found += all[at].has_sync_point && all[at].sync_point == points[i];
        const bool is_near = !has_fence && all[at].queue == command->queue;
        const bool is_fence = is_near && (is_in_order || all[at].is_barrier);
        if (found > before || is_fence || (is_near && follows_all))
            text_add_bytes(&command->after, &at, sizeof at);
        has_fence |= is_fence && (is_in_order || !follows_all);
    }
}

/* It takes the command. `kernel` is a launch's, or NULL. */
static void add_command(const struct call *call, struct command_buffer *buffer,
                        struct recorded_command *command, struct kernel *kernel)
{
    const bool is_launch = command->function == CALL_clEnqueueNDRangeKernel;
    const bool is_whole = command->args && !command->after.failed &&
                          (!is_launch || copy_kernel(buffer, command, kernel));
    struct recorded_command *room = is_whole ? text_grow(&buffer->commands, sizeof *room) : NULL;
    if (room) {
        *room = *command;
        return;
    }
    recorded_command_free(command);
    buffer->unknown_call = call->function->name;
    buffer->lost_launches += is_launch;
}

static void record(struct call *call)
{
    struct command_buffer *buffer = call_first_object(call);
    if (!buffer)
        return;
    const enum function_id id = call->function->records->id;
    const cl_uint *sync_point = call_pointer_named(call, "sync_point");
    void *const *mutable_handle = call_pointer_named(call, "mutable_handle");
    struct recorded_command command = {
        id,
        copy_arguments(call, buffer),
        place_of_queue(buffer, call_pointer_named(call, "command_queue")),
        .is_barrier = id == CALL_clEnqueueMarkerWithWaitList,
        .has_sync_point = sync_point,
        .sync_point = sync_point ? *sync_point : 0,
        .mutable_handle = mutable_handle ? *mutable_handle : NULL};
    find_order(call, buffer, &command);
    add_command(call, buffer, &command,
                call_object(call, parameter_named(call->function, "kernel")));
}

/* The copy points to arrays of its own. */
static void *duplicate_arguments(const struct recorded_command *command)
{
    const struct function *function = &functions[command->function];
    const size_t size = size_with_arrays(function);
    char *args = malloc(size);
    if (!args)
        return NULL;
    memcpy(args, command->args, size);
    const struct call copy = {.function = function, .args = args};
    EACH_PARAMETER (parameter, function) {
        const size_t offset =
            parameter->role >= FIRST_POINTER_ROLE
                ? (uintptr_t)call_pointer(&copy, parameter) - (uintptr_t)command->args
                : size;
        if (offset < size)
            memcpy(args + parameter->offset, (const void *)&(char *){args + offset}, sizeof args);
    }
    return args;
}

/* Where the number of queues changes, the driver may give a command to any of them. */
static void remapped(struct call *call, const struct clRemapCommandBufferKHR_args *args)
{
    const struct command_buffer *old = args->objects.command_buffer;
    HELD struct command_buffer *buffer = old ? track_buffer(call) : NULL;
    if (!buffer)
        return;
    buffer->is_finalized = old->is_finalized;
    buffer->unknown_call = old->unknown_call;
    buffer->lost_launches = old->lost_launches;
    EACH_IN (struct object *, kept, old->kept)
        if ((*kept)->class != &queue_class)
            command_buffer_keep(buffer, (*kept)->handle);
    EACH_IN (const struct recorded_command, command, old->commands) {
        struct recorded_command copy = *command;
        copy.args = duplicate_arguments(command);
        copy.queue %= args->num_queues;
        copy.kernel = NULL;
        copy.after = (struct text){0};
        text_add_bytes(&copy.after, command->after.bytes, command->after.length);
        for (cl_uint i = 0; i < args->num_handles; i++)
            if (args->handles[i] == command->mutable_handle)
                copy.mutable_handle = args->handles_ret[i];
        add_command(call, buffer, &copy, command->kernel);
    }
}

static void finalized(const struct clFinalizeCommandBufferKHR_args *args)
{
    if (args->objects.command_buffer)
        args->objects.command_buffer->is_finalized = true;
}

void observe_recording(void)
{
    ON_SUCCESS(clCreateCommandBufferKHR, buffer_made);
    HOOK_EACH(PHASE_SUCCESS, function->records, record);
    ON_SUCCESS(clRemapCommandBufferKHR, remapped);
    ON_SUCCESS(clUpdateMutableCommandsKHR, update_launches);
    ON_SUCCESS(clFinalizeCommandBufferKHR, finalized);
}
