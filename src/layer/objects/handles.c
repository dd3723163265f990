#include "layer/objects/handles.h"

#include "layer/hazards/hangs.h"
#include "layer/layer.h"
#include "layer/objects/context.h"

typedef void event_function(cl_event, cl_int, void *);

static void destroy_queue(struct object *object)
{
    object_drop(((struct queue *)object)->record);
}

static void destroy_event(struct object *object)
{
    object_drop(((struct event *)object)->command);
}

const struct object_class queue_class = {
    .name = "queue", .size = sizeof(struct queue), .destroy = destroy_queue};
const struct object_class event_class = {
    .name = "event", .size = sizeof(struct event), .destroy = destroy_event};
const struct object_class sampler_class = {.name = "sampler", .size = sizeof(struct object)};

void track_queue(cl_command_queue handle, void *parent)
{
    HELD struct queue *queue = handle ? object_new(&queue_class, parent) : NULL;
    struct text version = {0};
    if (!queue)
        return;
    cl_device_id device = QUERY(cl_device_id, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
    QUERY_BYTES(&version, clGetDeviceInfo, device, CL_DEVICE_VERSION);
    queue->device = device;
    queue->properties =
        QUERY(cl_command_queue_properties, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
    queue->version = api_version(text_string(&version));
    queue->local_memory = QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    queue->largest_group = QUERY(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    queue->record = record_new();
    text_free(&version);
    object_publish(queue, handle);
}

void track_event(cl_event handle, void *parent, bool is_user, void *command)
{
    HELD struct event *event = handle ? object_new(&event_class, parent) : NULL;
    if (!event)
        return;
    event->is_user = is_user;
    event->command = object_hold(command);
    object_publish(event, handle);
}

void track_sampler(cl_sampler handle, void *parent)
{
    HELD struct object *sampler = handle ? object_new(&sampler_class, parent) : NULL;
    if (sampler)
        object_publish(sampler, handle);
}

const struct object *context_of(const struct object *object)
{
    while (object && object->class != &context_class)
        object = object->parent;
    return object;
}

/* A callback may use its event after the program has released it, so it depends on the event. */
struct callback {
    struct object object;
    event_function *function;
    void *data;
    struct expected_call expected;
};

static const struct object_class callback_class = {.size = sizeof(struct callback)};

static void call_back(cl_event event, cl_int status, void *data)
{
    struct callback *callback = data;
    if (status <= CL_COMPLETE)
        learn_of_command((struct command *)((struct event *)callback->object.parent)->command);
    expected_call_begins(&callback->expected);
    callback->function(event, status, callback->data);
    expected_call_ends(&callback->expected);
    object_release(&callback_class, callback);
}

static cl_int set_callback(cl_event handle, cl_int when, event_function *function, void *data)
{
    HELD struct event *event = object_find(&event_class, handle);
    HELD struct callback *callback = event && function ? object_new(&callback_class, event) : NULL;
    if (callback) {
        callback->function = function;
        callback->data = data;
        object_publish(callback, callback);
    }
    if (!callback || !callback->object.is_alive)
        return driver.clSetEventCallback(handle, when, function, data);
    expect_call(&callback->expected, when == CL_COMPLETE ? (struct command *)event->command : NULL);
    const cl_int status = driver.clSetEventCallback(handle, when, call_back, callback);
    if (status != CL_SUCCESS) {
        expected_call_ends(&callback->expected);
        object_release(&callback_class, callback);
    }
    return status;
}

static cl_int retain_queue(cl_command_queue handle)
{
    object_retain(&queue_class, handle);
    return driver.clRetainCommandQueue(handle);
}
static cl_int release_queue(cl_command_queue handle)
{
    object_release(&queue_class, handle);
    return driver.clReleaseCommandQueue(handle);
}
static cl_int retain_event(cl_event handle)
{
    object_retain(&event_class, handle);
    return driver.clRetainEvent(handle);
}
static cl_int release_event(cl_event handle)
{
    object_release(&event_class, handle);
    return driver.clReleaseEvent(handle);
}
static cl_int retain_sampler(cl_sampler handle)
{
    object_retain(&sampler_class, handle);
    return driver.clRetainSampler(handle);
}
static cl_int release_sampler(cl_sampler handle)
{
    object_release(&sampler_class, handle);
    return driver.clReleaseSampler(handle);
}

void hook_handles(cl_icd_dispatch *table)
{
    table->clSetEventCallback = set_callback;
    table->clRetainCommandQueue = retain_queue;
    table->clReleaseCommandQueue = release_queue;
    table->clRetainEvent = retain_event;
    table->clReleaseEvent = release_event;
    table->clRetainSampler = retain_sampler;
    table->clReleaseSampler = release_sampler;
}
