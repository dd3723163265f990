#include "layer/call/dispatch.h"

#include "layer/objects/blocks.h"
#include "layer/objects/registry.h"

#include <string.h>

_Static_assert((int)FUNCTION_COUNT <= (int)EXTENSION_KEYS, "a function's id is its key");

struct hook {
    any_function *run;
    enum phase phase;
    bool takes_args;
};

/* A function's hooks are one list, which a call goes down and comes back up. So an observer's part
 * has the hooks for the way back, last to first; then its BEFORE hooks; then its AROUND hooks. */
static struct chain {
    struct text hooks;
    size_t newest_part; /* where that of the observer that is adding begins */
} chains[LEVEL_COUNT][FUNCTION_COUNT];

static const cl_icd_dispatch *tables_below[LEVEL_COUNT];
static enum level attaching;

static size_t hook_count(const struct chain *chain)
{
    return chain->hooks.length / sizeof(struct hook);
}

void add_any_hook(enum phase phase, enum function_id id, any_function *hook, bool takes_args)
{
    struct chain *chain = &chains[attaching][id];
    const size_t count = hook_count(chain);
    if (!text_grow(&chain->hooks, sizeof(struct hook)))
        return;
    struct hook *hooks = (struct hook *)chain->hooks.bytes;
    size_t place = phase == PHASE_BEFORE || phase == PHASE_AROUND ? count : chain->newest_part;
    while (phase == PHASE_BEFORE && place > chain->newest_part &&
           hooks[place - 1].phase == PHASE_AROUND)
        place--;
    memmove(&hooks[place + 1], &hooks[place], (count - place) * sizeof *hooks);
    hooks[place] = (struct hook){hook, phase, takes_args};
}

void add_hook(enum phase phase, enum function_id id, void (*hook)(struct call *))
{
    add_any_hook(phase, id, (any_function *)hook, false);
}

bool dispatch_attach(enum level level, observer *const *observers, size_t count,
                     const cl_icd_dispatch *below, cl_icd_dispatch *table)
{
    attaching = level;
    for (size_t i = 0; i < count; i++) {
        EACH_FUNCTION (function)
            chains[level][function->id].newest_part = hook_count(&chains[level][function->id]);
        observers[i]();
    }
    EACH_FUNCTION (function)
        if (chains[level][function->id].hooks.failed)
            return false;
    tables_below[level] = below;
    *table = *below;
    EACH_FUNCTION (function)
        if (!function->extension_entry && hook_count(&chains[level][function->id]))
            memcpy((char *)table + function->table_offset,
                   (const char *)&entry_points[level] + function->table_offset,
                   sizeof(any_function *));
    return true;
}

/* ADD_HOOK has seen to it that a hook's `args` are this function's. */
static void run(const struct hook *hook, struct call *call)
{
    if (hook->takes_args)
        ((void (*)(struct call *, const void *))hook->run)(call, call->args);
    else
        ((void (*)(struct call *))hook->run)(call);
}

static void pass_on(struct call *call)
{
    call->function->pass_on(call);
    if (call->function->id == CALL_clSVMAlloc && !call->result)
        call->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

void call_answer(struct call *call, cl_int status)
{
    call->status = status;
    call->is_answered = true;
}

void call_continue(struct call *call)
{
    const struct hook *const first = call->next, *at = first;
    call->status = CL_SUCCESS;
    call->result = NULL;
    for (; at != call->end && at->phase != PHASE_AROUND && !call->is_answered; at++)
        if (at->phase == PHASE_BEFORE)
            run(at, call);
    if (call->is_answered) {
        call->is_answered = false;
    } else if (at == call->end) {
        pass_on(call);
    } else {
        call->next = at + 1;
        run(at, call);
        call->next = first;
        call->is_answered = false;
    }
    while (at != first) {
        at--;
        if (at->phase == PHASE_AFTER ||
            at->phase == (call->status == CL_SUCCESS ? PHASE_SUCCESS : PHASE_FAILURE))
            run(at, call);
    }
}

void call_continue_with(struct call *call, const void *args)
{
    const void *given = call->args;
    call->args = args;
    call_continue(call);
    call->args = given;
}

/* The arguments lie in the entry point's frame, or in a hook's, so they can be written. */
void call_continue_with_event(struct call *call, cl_event *event)
{
    char *place = (char *)call->args + parameter_with(call->function, ROLE_EVENT)->offset;
    cl_event *given = call_event(call);
    memcpy(place, (const void *)&event, sizeof event);
    call_continue(call);
    memcpy(place, (const void *)&given, sizeof given);
}

/* The last handle tells whose function is meant, since a command buffer's queue may be NULL. */
static void call_extension(struct call *call)
{
    const struct call_parameter *handle = NULL;
    EACH_PARAMETER (parameter, call->function)
        if (parameter->role == ROLE_HANDLE)
            handle = parameter;
    call->callee = driver_extension(call_pointer(call, handle), call->function->id);
    if (call->callee)
        call_continue(call);
    else
        call->status = invalid_handle_code(handle ? handle->handle : HANDLE_NONE);
}

struct outcome dispatch(enum level level, enum function_id id, void *args)
{
    const struct function *function = &functions[id];
    const struct chain *chain = &chains[level][id];
    struct object *held[MOST_PARAMETERS];
    size_t held_count = 0;

    /* The transfer is large, and is filled only if it is asked for. */
    struct call call;
    memset(&call, 0, offsetof(struct call, transfer));
    call.function = function;
    call.args = args;
    call.next = (const struct hook *)text_string(&chain->hooks);
    call.end = call.next + hook_count(chain);

    EACH_PARAMETER (parameter, function) {
        if (level == LEVEL_PROGRAM && parameter->object_offset) {
            struct object *object = held[held_count++] =
                object_find(class_of_handle(parameter->handle), call_pointer(&call, parameter));
            memcpy((char *)args + parameter->object_offset, (const void *)&object, sizeof object);
        }
    }
    if (function->extension_entry) {
        call_extension(&call);
    } else {
        memcpy((void *)&call.callee, (const char *)tables_below[level] + function->table_offset,
               sizeof call.callee);
        call_continue(&call);
    }
    while (held_count)
        object_drop(held[--held_count]);
    json_decref(call.refusal);

    /* The call may have failed because this pointer is wild. */
    cl_int *errcode = call_pointer(&call, parameter_with(function, ROLE_ERRCODE));
    if (errcode && (call.status == CL_SUCCESS || is_mapped(errcode, sizeof *errcode)))
        *errcode = call.status;
    return (struct outcome){call.status, call.result};
}
