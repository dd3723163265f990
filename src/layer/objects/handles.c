#include "layer/objects/handles.h"

#include "layer/objects/context.h"
#include "layer/objects/devices.h"

atomic_long open_user_events;

static void destroy_queue(struct object *object)
{
    object_drop(((struct queue *)object)->order);
    object_drop(((struct queue *)object)->submission);
}

static void retire_event(struct object *object)
{
    RELEASE(((struct event *)object)->first_replayed);
}

static void destroy_event(struct object *object)
{
    object_drop(((struct event *)object)->command);
    object_drop(((struct event *)object)->submission);
}

const struct object_class queue_class = {
    .name = "queue", .size = sizeof(struct queue), .destroy = destroy_queue};
const struct object_class event_class = {.name = "event",
                                         .size = sizeof(struct event),
                                         .retire = retire_event,
                                         .destroy = destroy_event};
const struct object_class sampler_class = {.name = "sampler", .size = sizeof(struct object)};

const struct object *context_of(const struct object *object)
{
    while (object && object->class != &context_class)
        object = object->parent;
    return object;
}
