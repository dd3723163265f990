#include "layer/call/callbacks.h"

#include "layer/call/call.h"

static _Thread_local const struct program_callback *running;

const struct program_callback *running_callback(void)
{
    return running;
}

static void destroy(struct object *object)
{
    object_drop(((struct program_callback *)object)->event);
}

static const struct object_class callback_class = {.size = sizeof(struct program_callback),
                                                   .destroy = destroy};

static void on_event(cl_event event, cl_int status, void *data)
{
    HELD struct program_callback *callback = data;
    const struct program_callback *outer = running;
    running = callback;
    ((__typeof__(on_event) *)callback->function)(event, status, callback->data);
    running = outer;
}

static void on_destruction(cl_mem memory, void *data)
{
    HELD struct program_callback *callback = data;
    const struct program_callback *outer = running;
    running = callback;
    ((__typeof__(on_destruction) *)callback->function)(memory, callback->data);
    running = outer;
}

/* The driver calls each back once, which drops it. */
static void wrap(struct call *call)
{
    const struct function *function = call->function;
    const struct call_parameter *notify = parameter_with(function, ROLE_CALLBACK);
    struct program_callback *callback =
        call_callback(call) ? object_new(&callback_class, NULL) : NULL;
    if (!callback) {
        call_continue(call);
        return;
    }
    any_function *given = callback->function = (any_function *)call_callback(call);
    void *data = callback->data = call_pointer(call, notify + 1);
    any_function *own =
        IS(clSetEventCallback) ? (any_function *)on_event : (any_function *)on_destruction;
    callback->setter = function->name;
    callback->event = IS(clSetEventCallback) ? object_hold(call_first_object(call)) : NULL;
    call_replace(call, notify, (const void *)&own);
    call_replace(call, notify + 1, (const void *)&callback);
    call_continue(call);
    call_replace(call, notify, (const void *)&given);
    call_replace(call, notify + 1, (const void *)&data);
    if (call->status != CL_SUCCESS)
        object_drop(callback);
}

void observe_callbacks(void)
{
    if (session->settings.checks & (GROUP_API | GROUP_HAZARD | GROUP_PORTABILITY))
        HOOK_EACH(PHASE_AROUND, IS(clSetEventCallback) || IS(clSetMemObjectDestructorCallback),
                  wrap);
}
