/* Queues, events and samplers. They are tracked only for the checks of the host's calls. */
#pragma once
#include "layer/objects/registry.h"

/* The parent is the context. */
struct queue {
    struct object object;
    cl_device_id device;
    _Atomic(cl_command_queue_properties) properties;
    unsigned version; /* the device's: see api_version */
    cl_ulong local_memory, largest_constant;
    size_t largest_group;
    struct queue_order *order; /* held, or NULL: see hazards/order.h */
    struct object *submission; /* held, or NULL: see portability/submission.h */
};

/* The parent is the queue if it has one, and else the context. */
struct event {
    struct object object;
    bool is_user;
    atomic_bool is_set;
    struct stack set_at;
    struct command *command;   /* held, or NULL: see hazards/order.h */
    struct object *submission; /* held, or NULL: see portability/submission.h */
    cl_event first_replayed;   /* retained, if it stands for a command buffer: see replay.c */
};

extern const struct object_class queue_class, event_class, sampler_class;

/* How many user events the program has made and not yet set, whatever is checked. */
extern atomic_long open_user_events;

/* While there is one, a command may never run unless the program goes on. */
static inline bool has_open_user_events(void)
{
    return open_user_events > 0;
}

/* The context that an object belongs to, or NULL if that is not known. */
const struct object *context_of(const struct object *object);
