#include "layer/objects/command_buffer.h"

#include "layer/objects/handles.h"

/* Intel's driver says 1.0.0, whichever revision it has. That of the extension for mutable commands
 * then tells: its 0.9.2 came just before 0.9.5, and its 0.9.4 with 0.9.8. */
static cl_version revision_on(cl_device_id device)
{
    SCOPED struct text extensions = {0};
    cl_version own = 0, of_mutable = 0;
    NATIVE_QUERY_BYTES(&extensions, clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS_WITH_VERSION);
    EACH_IN (const cl_name_version, extension, extensions) {
        if (strcmp(extension->name, "cl_khr_command_buffer") == 0)
            own = extension->version;
        if (strcmp(extension->name, "cl_khr_command_buffer_mutable_dispatch") == 0)
            of_mutable = extension->version;
    }
    if (own < CL_MAKE_VERSION(1, 0, 0) || !of_mutable || of_mutable >= CL_MAKE_VERSION(0, 9, 4))
        return own;
    return REVISION_WITH_PROPERTIES - (of_mutable < CL_MAKE_VERSION(0, 9, 2));
}

cl_version command_buffer_revision(cl_platform_id platform)
{
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    cl_version revision = 0;
    native_driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && !revision; i++)
        revision = revision_on(devices[i]);
    return revision;
}

void command_buffer_keep(struct command_buffer *buffer, const void *handle)
{
    HELD struct object *object = object_find(NULL, handle);
    const struct object_class *class = object ? object->class : NULL;
    if (class != &queue_class && class != &memory_class && class != &sampler_class)
        return;
    EACH_IN (struct object *, kept, buffer->kept)
        if (*kept == object)
            return;
    if (!objects_append(&buffer->kept, object))
        return;
    object_depend(object);
    if (class == &memory_class)
        driver.clRetainMemObject(object->handle);
    else if (class == &sampler_class)
        driver.clRetainSampler(object->handle);
}

void recorded_command_free(struct recorded_command *command)
{
    if (command->kernel) {
        object_end_dependence(&command->kernel->object);
        driver.clReleaseKernel(command->kernel->object.handle);
        object_drop(command->kernel);
    }
    text_free(&command->after);
    free(command->args);
}

static void retire(struct object *object)
{
    struct command_buffer *buffer = (struct command_buffer *)object;
    EACH_IN (struct recorded_command, command, buffer->commands)
        recorded_command_free(command);
    EACH_IN (struct object *, kept, buffer->kept) {
        object_end_dependence(*kept);
        if ((*kept)->class == &memory_class)
            driver.clReleaseMemObject((*kept)->handle);
        else if ((*kept)->class == &sampler_class)
            driver.clReleaseSampler((*kept)->handle);
    }
    cl_event last = atomic_exchange(&buffer->last_run, NULL);
    HELD struct object *event = object_find(&event_class, last);
    if (event)
        object_end_dependence(event);
    RELEASE(last);
    EACH_IN (cl_command_queue, queue, buffer->queues)
        driver.clReleaseCommandQueue(*queue);
    objects_drop(&buffer->kept);
    text_free(&buffer->commands);
    text_free(&buffer->queues);
}

const struct object_class command_buffer_class = {
    .name = "command buffer", .size = sizeof(struct command_buffer), .retire = retire};
