/* One OpenCL call on its way through the observers, and how an observer hooks it.
 *
 * An observer is a function, listed in layer/entry.c, that adds hooks for what the settings ask:
 *
 *     static void note_size(struct call *call, const struct clCreateBuffer_args *args) { … }
 *
 *     void observe_sizes(void) { ON_SUCCESS(clCreateBuffer, note_size); }
 *
 * `args` has the specification's parameters. In `args->objects`, under the same names, it has the
 * live object of each handle, held until the call is over, or NULL. A hook may take only one of
 * the two, and one that serves many functions takes only `call`.
 *
 * Observers nest, the first listed outermost. Each runs its BEFORE hooks, then its AROUND hooks and
 * all that lies inside, then its other hooks; those of one sort run in the order of adding. */
#pragma once
#include "layer/call/function.h"

struct call {
    const struct function *function;
    const void *args; /* its struct NAME_args */

    /* What the program gets. The status also goes to its `errcode_ret`, which hooks leave alone. A
     * clSVMAlloc that gives NULL has the status CL_MEM_OBJECT_ALLOCATION_FAILURE. */
    cl_int status;
    void *result;

    /* A hook that fails a call may leave here a finding that says why. It is the call's to free,
     * and is reported with the failure if calls are checked. */
    json_t *refusal;

    bool ran_twin;                    /* a launch's twin went to the driver in its place */
    unsigned long long launch_number; /* of that launch in the run, from 1 */

    any_function *callee; /* the driver's function; for an extension's, this platform's */

    struct verdict *verdict; /* of the rules, while they run */

    /* The rest is the dispatcher's. */
    const struct step *next, *end;
    bool is_answered, has_transfer;
    struct transfer transfer;
};

enum phase { PHASE_BEFORE, PHASE_AROUND, PHASE_AFTER, PHASE_SUCCESS, PHASE_FAILURE };

/* It may end the call with call_answer. */
#define BEFORE(function, hook) ADD_HOOK(PHASE_BEFORE, function, hook)

/* It stands for all that lies inside. It calls call_continue as often as it needs, and keeps state
 * in its own variables meanwhile; or does the work itself, and sets the status and the result. */
#define AROUND(function, hook) ADD_HOOK(PHASE_AROUND, function, hook)

/* These may change the status and the result. They run for a call that was answered, too. */
#define AFTER(function, hook) ADD_HOOK(PHASE_AFTER, function, hook)
#define ON_SUCCESS(function, hook) ADD_HOOK(PHASE_SUCCESS, function, hook)
#define ON_FAILURE(function, hook) ADD_HOOK(PHASE_FAILURE, function, hook)

/* The same for each `function` that meets a condition, and for one that is picked at run time. */
#define HOOK_EACH(phase, condition, hook) \
    EACH_FUNCTION (function)              \
        if (condition)                    \
    add_hook(phase, function->id, hook)
#define add_hook(phase, id, hook) add_step(phase, id, ANY_CALL_HOOK(hook))

/* For a BEFORE hook: no further BEFORE hook, and nothing inside, gets the call. */
void call_answer(struct call *call, cl_int status);

/* Answers a clGet…Info with these bytes as the driver would, and sets the call's status. */
void answer_query(struct call *call, struct span bytes);

/* For an AROUND hook: runs all that lies inside, down to the driver. The second gives it a changed
 * copy of the arguments, the third another pointer for one, and the last another place for the
 * command's event. */
void call_continue(struct call *call);
void call_continue_with(struct call *call, const void *args);
void call_continue_with_pointer(struct call *call, const struct call_parameter *parameter,
                                const void *pointer);
#define call_continue_with_event(call, event) \
    call_continue_with_pointer(call, parameter_with((call)->function, ROLE_EVENT), event)

/* Takes another call through all observers, as if the program had made it where it made this one.
 * `args` is that function's struct. */
cl_int call_for_program(enum function_id id, void *args);

/* An argument that is a pointer or a handle, one that is a number, and a handle's object. Each
 * gives zero if `parameter` is NULL. */
static inline void *call_pointer(const struct call *call, const struct call_parameter *parameter)
{
    void *pointer = NULL;
    if (parameter)
        memcpy((void *)&pointer, (const char *)call->args + parameter->offset, sizeof pointer);
    return pointer;
}

static inline cl_ulong call_number(const struct call *call, const struct call_parameter *parameter)
{
    if (!parameter)
        return 0;
    const void *value = (const char *)call->args + parameter->offset;
    return parameter->size == sizeof(cl_uint) ? *(const cl_uint *)value : *(const cl_ulong *)value;
}

static inline void *call_object(const struct call *call, const struct call_parameter *parameter)
{
    void *object = NULL;
    if (parameter && parameter->object_offset)
        memcpy((void *)&object, (const char *)call->args + parameter->object_offset, sizeof object);
    return object;
}

/* For functions that share the names of their parameters. */
#define call_pointer_named(call, name) call_pointer(call, parameter_named((call)->function, name))
#define call_number_named(call, name) call_number(call, parameter_named((call)->function, name))

static inline void *call_first_object(const struct call *call)
{
    return call_object(call, call->function->parameters);
}

/* Changes an argument to the value at that address, for all hooks that run from here on. The
 * arguments lie in the entry point's frame, or in a hook's, so they can be written. */
static inline void call_replace(struct call *call, const struct call_parameter *parameter,
                                const void *value)
{
    memcpy((char *)call->args + parameter->offset, value, parameter->size);
}

/* The queue that is the call's first argument, or NULL. */
static inline cl_command_queue call_queue(const struct call *call)
{
    const struct call_parameter *first = call->function->parameters;
    return first->handle == HANDLE_QUEUE ? call_pointer(call, first) : NULL;
}

/* The function of the program's that the call is given, or NULL. */
#define call_callback(call) call_pointer(call, parameter_with((call)->function, ROLE_CALLBACK))

/* Whether it enqueues a command, and returns only when that is complete. */
static inline bool call_blocks(const struct call *call)
{
    return call_number(call, parameter_with(call->function, ROLE_BLOCKING));
}

/* Whether it waits for the commands that use the memory which it frees. */
static inline bool is_blocking_free(const struct call *call)
{
    return row_of(call->function) == ALIAS_clMemBlockingFreeINTEL;
}

/* Where the program wants the command's event, or NULL. */
static inline cl_event *call_event(const struct call *call)
{
    return call_pointer(call, parameter_with(call->function, ROLE_EVENT));
}

/* As the program gave it: either member may be zero while the other is not. */
struct wait_list {
    cl_uint count;
    const cl_event *events;
};
static inline struct wait_list call_wait_list(const struct call *call)
{
    const struct call_parameter *list = parameter_with(call->function, ROLE_WAIT_LIST);
    return list ? (struct wait_list){(cl_uint)call_number(call, list - 1), call_pointer(call, list)}
                : (struct wait_list){0};
}

/* What the macros above are made of. A hook of the wrong type does not compile. */
struct hook {
    any_function *run;
    enum { TAKES_CALL, TAKES_ARGS, TAKES_BOTH } takes;
};

struct no_args;
#define TAKES(run, type)                     \
    _Generic((run),                          \
        void (*)(struct call *): TAKES_CALL, \
        void (*)(const type *): TAKES_ARGS,  \
        void (*)(struct call *, const type *): TAKES_BOTH)
#define HOOK(function, run) \
    ((struct hook){(any_function *)(run), TAKES(run, struct function##_args)})
#define ANY_CALL_HOOK(run) ((struct hook){(any_function *)(run), TAKES(run, struct no_args)})
#define ADD_HOOK(phase, function, run) add_step(phase, CALL_##function, HOOK(function, run))
void add_step(enum phase phase, enum function_id id, struct hook hook);

static inline void hook_run(const struct hook *hook, struct call *call)
{
    if (hook->takes == TAKES_CALL)
        ((void (*)(struct call *))hook->run)(call);
    else if (hook->takes == TAKES_ARGS)
        ((void (*)(const void *))hook->run)(call->args);
    else
        ((void (*)(struct call *, const void *))hook->run)(call, call->args);
}
