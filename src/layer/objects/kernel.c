#include "layer/objects/kernel.h"

static void retire(struct object *object)
{
    objects_drop(&((struct kernel *)object)->planners);
}

static void destroy(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;
    for (cl_uint i = 0; i < kernel->count; i++) {
        text_free(&kernel->arguments[i].bytes);
        object_drop(kernel->arguments[i].memory);
    }
    free(kernel->arguments);
    objects_drop(&kernel->planners);
    objects_drop(&kernel->parsed_twins);

    text_free(&kernel->name);
    text_free(&kernel->settings);
    text_free(&kernel->setters);
}

const struct object_class kernel_class = {
    .name = "kernel", .size = sizeof(struct kernel), .retire = retire, .destroy = destroy};

static void copy_state(struct kernel *to, const struct kernel *from)
{
    text_add_bytes(&to->settings, from->settings.bytes, from->settings.length);
    for (cl_uint i = 0; i < to->count && i < from->count; i++) {
        const struct argument *argument = &from->arguments[i];
        to->arguments[i] = *argument;
        to->arguments[i].bytes = (struct text){0};
        text_add_bytes(&to->arguments[i].bytes, argument->bytes.bytes, argument->bytes.length);
        object_hold(argument->memory);
    }
}

void track_kernel(cl_kernel handle, const struct kernel *original)
{
    HELD struct program *program =
        object_find(&program_class, QUERY(cl_program, clGetKernelInfo, handle, CL_KERNEL_PROGRAM));
    HELD struct kernel *kernel = object_new(&kernel_class, program);
    const cl_uint count = QUERY(cl_uint, clGetKernelInfo, handle, CL_KERNEL_NUM_ARGS);
    if (!kernel || !(kernel->arguments = calloc(count + 1, sizeof *kernel->arguments)))
        return;
    kernel->count = count;
    kernel->lock = (struct os_lock)OS_RECURSIVE_LOCK;
    QUERY_BYTES(&kernel->name, clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
    if (original)
        copy_state(kernel, original);
    object_publish(kernel, handle);
}

void note_argument(struct kernel *kernel, cl_uint index, struct argument set, const void *value)
{
    if (!kernel || index >= kernel->count)
        return;
    cl_mem memory = NULL;
    if (value && set.size == sizeof(cl_mem))
        memcpy((void *)&memory, value, sizeof(cl_mem));
    set.memory = memory ? object_find(&memory_class, memory) : NULL;
    OS_HOLD(&kernel->lock);
    struct argument *argument = &kernel->arguments[index];
    object_drop(argument->memory);
    set.bytes = argument->bytes;
    set.bytes.length = 0;
    text_add_bytes(&set.bytes, value, value ? set.size : 0);
    *argument = set;
    kernel->changes++;
}

void note_kernel_setting(struct kernel *kernel, cl_kernel_exec_info name, struct span value)
{
    struct text kept = {0};
    OS_HOLD(&kernel->lock);
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span old = fields_next(&list);
        if (memcmp(key.bytes, &name, sizeof name) != 0) {
            fields_add(&kept, key);
            fields_add(&kept, old);
        }
    }
    fields_add(&kept, (struct span){(const char *)&name, sizeof name});
    fields_add(&kept, value);
    text_free(&kernel->settings);
    kernel->settings = kept;
}

void *handle_in(const struct argument *argument)
{
    void *handle = NULL;
    if (argument->bytes.length == sizeof handle)
        memcpy((void *)&handle, argument->bytes.bytes, sizeof handle);
    return handle;
}

bool required_group_size(struct kernel *kernel, cl_device_id device, size_t sizes[3])
{
    OS_HOLD(&kernel->lock);
    if (kernel->required_on != device) {
        kernel->required_on = device;
        memset(kernel->required, 0, sizeof kernel->required);
        driver.clGetKernelWorkGroupInfo(kernel->object.handle, device,
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof kernel->required,
                                        kernel->required, NULL);
    }
    memcpy(sizes, kernel->required, sizeof kernel->required);
    return sizes[0];
}

cl_int replay_argument(const struct argument *argument, cl_kernel to, cl_uint index)
{
    if (argument->form == ARGUMENT_POINTER)
        return argument->setter(to, index, argument->pointer);
    if (argument->bytes.failed)
        return CL_OUT_OF_HOST_MEMORY;
    return driver.clSetKernelArg(to, index, argument->size,
                                 argument->form == ARGUMENT_BYTES ? argument->bytes.bytes : NULL);
}

void replay_settings(const struct kernel *kernel, cl_kernel to)
{
    for (struct span list = span_of(&kernel->settings), key; fields_take(&list, &key);) {
        const struct span value = fields_next(&list);
        SCOPED struct text aligned = {0};
        cl_kernel_exec_info name;
        memcpy(&name, key.bytes, sizeof name);
        text_add_bytes(&aligned, value.bytes, value.length);
        driver.clSetKernelExecInfo(to, name, aligned.length, aligned.bytes);
    }
}
