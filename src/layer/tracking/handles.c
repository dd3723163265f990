/* Follows the making of queues, events and samplers, and the opening and closing of mappings. */
#include "layer/objects/handles.h"

#include "layer/call/call.h"
#include "layer/objects/context.h"

static cl_command_queue_properties properties_of(cl_command_queue queue)
{
    return QUERY(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
}

static void track_queue(struct call *call)
{
    HELD struct queue *queue = object_new(&queue_class, call_first_object(call));
    SCOPED struct text version = {0};
    if (!queue)
        return;
    cl_device_id device = QUERY(cl_device_id, clGetCommandQueueInfo, call->result, CL_QUEUE_DEVICE);
    QUERY_BYTES(&version, clGetDeviceInfo, device, CL_DEVICE_VERSION);
    queue->device = device;
    queue->properties = properties_of(call->result);
    queue->version = api_version(text_string(&version));
    queue->local_memory = QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    queue->largest_constant =
        QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    queue->largest_group = QUERY(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    object_publish(queue, call->result);
}

static void change_queue(struct call *call)
{
    struct queue *queue = call_first_object(call);
    if (queue)
        queue->properties = properties_of(call_queue(call));
}

static void track_sampler(struct call *call)
{
    HELD struct object *sampler = object_new(&sampler_class, call_first_object(call));
    if (sampler)
        object_publish(sampler, call->result);
}

/* The call returns the event, or is a command that may give one. */
static void track_event(struct call *call)
{
    const cl_event *place = call_event(call);
    cl_event handle = call->function->makes ? call->result : place ? *place : NULL;
    HELD struct event *event = handle ? object_new(&event_class, call_first_object(call)) : NULL;
    if (!event)
        return;
    event->is_user = call->function->id == CALL_clCreateUserEvent;
    object_publish(event, handle);
}

static void note_status(struct call *call)
{
    struct event *event = call_first_object(call);
    if (event) {
        stack_capture(&event->set_at);
        event->is_set = true;
    }
}

/* The layers of a one-dimensional array lie a slice apart. */
static size_t size_of_mapped_pixels(const struct side *pixels,
                                    const struct clEnqueueMapImage_args *args)
{
    const size_t *region = pixels->rectangle.region;
    const size_t slice = args->image_slice_pitch ? *args->image_slice_pitch : 0;
    if (!pixels->box.width || !args->image_row_pitch)
        return 0;
    const size_t row =
        pixels->memory->facts.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slice : *args->image_row_pitch;
    return (region[2] - 1) * slice + (region[1] - 1) * row + region[0] * pixels->rectangle.unit;
}

/* It completes the transfer's mapping, for the observers outside. */
static void open_mapping(struct call *call)
{
    const struct side *side = &call_transfer(call)->from;
    struct mapping *mapping = &call->transfer.mapping;
    if (!mapping->owner)
        return;
    mapping->start = side->kind == SIDE_HOST ? side->host : call->result;
    mapping->size =
        side->kind == SIDE_IMAGE ? size_of_mapped_pixels(side, call->args) : mapping->box.width;
    const struct memory *buffer = side->kind == SIDE_BUFFER ? mapping->whole : NULL;
    mapping->room = buffer && !buffer->host ? buffer->facts.size - mapping->box.start : 0;
    mapping->count = 1;
    stack_capture(&mapping->made);
    mapping_open(mapping);
}

static void close_mapping(struct call *call)
{
    const struct mapping *mapping = &call_transfer(call)->mapping;
    if (mapping->owner)
        mapping_close(mapping);
}

static void count_user_event(struct call *call)
{
    open_user_events += call->function->id == CALL_clCreateUserEvent ? 1 : -1;
}

void observe_handles(void)
{
    ON_SUCCESS(clCreateUserEvent, count_user_event);
    ON_SUCCESS(clSetUserEventStatus, count_user_event);
    if (!(session->settings.checks &
          (GROUP_API | GROUP_HAZARD | GROUP_LEAK | GROUP_SYNC | GROUP_PORTABILITY)))
        return;
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_QUEUE, track_queue);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_SAMPLER, track_sampler);
    HOOK_EACH(PHASE_SUCCESS,
              function->makes == HANDLE_EVENT || parameter_with(function, ROLE_EVENT), track_event);
    HOOK_EACH(PHASE_SUCCESS, function->transfer == TRANSFER_MAP, open_mapping);
    HOOK_EACH(PHASE_SUCCESS, function->transfer == TRANSFER_UNMAP, close_mapping);
    ON_SUCCESS(clSetCommandQueueProperty, change_queue);
    ON_SUCCESS(clSetUserEventStatus, note_status);
}
