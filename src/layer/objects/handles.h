/* Queues, events and samplers. They are tracked only while the rules of calls are hooked. */
#pragma once
#include "layer/objects/registry.h"

bool has_open_user_events(void);

/* The parent is the context. */
struct queue {
    struct object object;
    cl_device_id device;
    _Atomic(cl_command_queue_properties) properties;
    unsigned version; /* the device's: see api_version */
    cl_ulong local_memory;
    size_t largest_group;
    struct object *record; /* held, or NULL: see hazards/order.h */
};

/* The parent is the queue if it has one, and else the context. */
struct event {
    struct object object;
    bool is_user;
    atomic_bool is_set;
    struct stack set_at;
    struct object *command; /* held, or NULL: see hazards/order.h */
};

extern const struct object_class queue_class, event_class, sampler_class;

/* Each takes NULL for `handle` and `parent`. */
void track_queue(cl_command_queue handle, void *parent);
void track_event(cl_event handle, void *parent, bool is_user, void *command);
void track_sampler(cl_sampler handle, void *parent);

/* The context that an object belongs to, or NULL if that is not known. */
const struct object *context_of(const struct object *object);
