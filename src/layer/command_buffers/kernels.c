#include "layer/command_buffers/kernels.h"

#include "layer/objects/context.h"
#include "layer/objects/handles.h"
#include "layer/objects/svm.h"
#include "layer/objects/unseen.h"

/* Of cl_khr_command_buffer_mutable_dispatch from revision 0.9.2 on. Older headers have another. */
struct changed_value {
    cl_uint name; /* an argument's index, or a cl_kernel_exec_info */
    size_t size;
    const void *value;
};

struct launch_change {
    const void *command;
    cl_uint argument_count, pointer_count, setting_count, dimensions;
    const struct changed_value *arguments, *pointers, *settings;
    const size_t *offset, *global, *local;
};

enum { CHANGE_OF_LAUNCH = 0 };

/* Intel's driver makes no kernel of a program that has been released, and older ones cannot clone.
 */
static cl_kernel kernel_like(const struct kernel *original)
{
    const struct context *context = (const struct context *)context_of(&original->object);
    cl_kernel clone = context && context->version >= 210
                          ? driver.clCloneKernel(original->object.handle, NULL)
                          : NULL;
    return clone ? clone
                 : driver.clCreateKernel(program_of(original)->object.handle,
                                         text_string(&original->name), NULL);
}

bool copy_kernel(struct command_buffer *buffer, struct recorded_command *command,
                 struct kernel *original)
{
    cl_kernel handle =
        original && program_of(original) && !sets_arguments_unseen ? kernel_like(original) : NULL;
    if (!handle)
        return false;
    OS_HOLD(&original->lock);
    track_kernel(handle, original);
    if (!(command->kernel = object_find(&kernel_class, handle))) {
        driver.clReleaseKernel(handle);
        return false;
    }
    /* The program has no reference to it, so it is no leak of the program's. */
    object_depend(&command->kernel->object);
    object_release(&kernel_class, handle);
    ((struct clEnqueueNDRangeKernel_args *)command->args)->kernel = handle;
    replay_settings(original, handle);
    for (cl_uint i = 0; i < original->count; i++) {
        const struct argument *argument = &original->arguments[i];
        if (argument->form != ARGUMENT_UNSET && replay_argument(argument, handle, i) != CL_SUCCESS)
            return false;
        command_buffer_keep(buffer, handle_in(argument));
    }
    return true;
}

/* An array that was NULL had no room, so all three are laid out again. */
static void change_range(struct clEnqueueNDRangeKernel_args *args,
                         const struct launch_change *change)
{
    const size_t **const arrays[] = {&args->global_work_offset, &args->global_work_size,
                                     &args->local_work_size};
    const size_t *const given[] = {change->offset, change->global, change->local};
    size_t sizes[COUNT_OF(arrays)][3] = {0};
    const size_t bytes = (args->work_dim < 3 ? args->work_dim : 3) * sizeof(size_t);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (given[i] || *arrays[i])
            memcpy(sizes[i], given[i] ? given[i] : *arrays[i], bytes);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        if (given[i] || *arrays[i])
            *arrays[i] = memcpy((char *)(args + 1) + i * LARGEST_RECORDED_ARRAY, sizes[i], bytes);
}

/* Gives whether the copy has taken all of it. */
static bool change_launch(struct command_buffer *buffer, const struct recorded_command *command,
                          const struct launch_change *change)
{
    struct kernel *kernel = command->kernel;
    cl_kernel handle = kernel->object.handle;
    for (cl_uint i = 0; i < change->argument_count; i++) {
        const struct changed_value *new = &change->arguments[i];
        if (new->name >= kernel->count ||
            driver.clSetKernelArg(handle, new->name, new->size, new->value))
            return false;
        note_argument(
            kernel, new->name,
            (struct argument){new->value ? ARGUMENT_BYTES : ARGUMENT_SIZE_ONLY, .size = new->size},
            new->value);
        command_buffer_keep(buffer, handle_in(&kernel->arguments[new->name]));
    }
    for (cl_uint i = 0; i < change->pointer_count; i++) {
        const struct changed_value *new = &change->pointers[i];
        if (driver.clSetKernelArgSVMPointer(handle, new->name, new->value))
            return false;
        note_argument(kernel, new->name,
                      (struct argument){ARGUMENT_POINTER, .pointer = new->value,
                                        .setter = driver.clSetKernelArgSVMPointer,
                                        .frees_before = svm_freed_count()},
                      NULL);
    }
    for (cl_uint i = 0; i < change->setting_count; i++) {
        const struct changed_value *new = &change->settings[i];
        if (driver.clSetKernelExecInfo(handle, new->name, new->size, new->value))
            return false;
        note_kernel_setting(kernel, new->name,
                            (struct span){new->value, new->value ? new->size : 0});
    }
    change_range(command->args, change);
    return true;
}

void update_launches(struct call *call, const struct clUpdateMutableCommandsKHR_args *args)
{
    struct command_buffer *buffer = args->objects.command_buffer;
    for (cl_uint i = 0; buffer && i < args->num_configs; i++) {
        const struct launch_change *change = args->configs[i];
        bool is_taken = false;
        EACH_IN (const struct recorded_command, command, buffer->commands)
            if (args->config_types[i] == CHANGE_OF_LAUNCH && command->kernel &&
                command->mutable_handle == change->command)
                is_taken = change_launch(buffer, command, change);
        if (!is_taken)
            buffer->unknown_call = call->function->name;
    }
}
