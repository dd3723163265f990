#include "layer/call/dispatch.h"

_Static_assert((int)ROW_COUNT <= (int)EXTENSION_KEYS, "a function's row is its key");

struct step {
    struct hook hook;
    enum phase phase;
};

/* A function's hooks are one list, which a call goes down and comes back up. So an observer's part
 * has the hooks for the way back, last to first; then its BEFORE hooks; then its AROUND hooks. */
static struct chain {
    struct text steps;
    size_t newest_part; /* where that of the observer that is adding begins */
} chains[LEVEL_COUNT][FUNCTION_COUNT];

static const cl_icd_dispatch *tables_below[LEVEL_COUNT];
static enum level attaching;

static size_t step_count(const struct chain *chain)
{
    return chain->steps.length / sizeof(struct step);
}

void add_step(enum phase phase, enum function_id id, struct hook hook)
{
    struct chain *chain = &chains[attaching][id];
    const size_t count = step_count(chain);
    if (!text_grow(&chain->steps, sizeof(struct step)))
        return;
    struct step *steps = (struct step *)chain->steps.bytes;
    size_t place = phase == PHASE_BEFORE || phase == PHASE_AROUND ? count : chain->newest_part;
    while (phase == PHASE_BEFORE && place > chain->newest_part &&
           steps[place - 1].phase == PHASE_AROUND)
        place--;
    memmove(&steps[place + 1], &steps[place], (count - place) * sizeof *steps);
    steps[place] = (struct step){hook, phase};
}

bool dispatch_attach(enum level level, observer *const *observers, size_t count,
                     const cl_icd_dispatch *below, cl_icd_dispatch *table)
{
    attaching = level;
    for (size_t i = 0; i < count; i++) {
        EACH_FUNCTION (function)
            chains[level][function->id].newest_part = step_count(&chains[level][function->id]);
        observers[i]();
    }
    EACH_FUNCTION (function)
        if (chains[level][function->id].steps.failed)
            return false;
    tables_below[level] = below;
    *table = *below;
    EACH_FUNCTION (function)
        if (!function->extension_entry && step_count(&chains[level][function->id]))
            memcpy((char *)table + function->table_offset,
                   (const char *)&entry_points[level] + function->table_offset,
                   sizeof(any_function *));
    return true;
}

void call_answer(struct call *call, cl_int status)
{
    call->status = status;
    call->is_answered = true;
}

void call_continue(struct call *call)
{
    const struct step *const first = call->next, *at = first;
    call->status = CL_SUCCESS;
    call->result = NULL;
    for (; at != call->end && at->phase != PHASE_AROUND && !call->is_answered; at++)
        if (at->phase == PHASE_BEFORE)
            hook_run(&at->hook, call);
    if (!call->is_answered && at == call->end) {
        call->function->pass_on(call);
    } else if (!call->is_answered) {
        call->next = at + 1;
        hook_run(&at->hook, call);
        call->next = first;
    }
    call->is_answered = false;
    while (at != first) {
        at--;
        if (at->phase == PHASE_AFTER ||
            at->phase == (call->status == CL_SUCCESS ? PHASE_SUCCESS : PHASE_FAILURE))
            hook_run(&at->hook, call);
    }
}

void call_continue_with(struct call *call, const void *args)
{
    const void *given = call->args;
    call->args = args;
    call_continue(call);
    call->args = given;
}

void call_continue_with_pointer(struct call *call, const struct call_parameter *parameter,
                                const void *pointer)
{
    const void *given = call_pointer(call, parameter);
    call_replace(call, parameter, (const void *)&pointer);
    call_continue(call);
    call_replace(call, parameter, (const void *)&given);
}

/* A handle that begins with its driver's table, as a command buffer need not; or NULL. */
static const void *handle_of_driver(const struct call *call)
{
    EACH_PARAMETER (parameter, call->function) {
        const struct object *object = call_object(call, parameter);
        void *const *given = parameter->handle ? call_pointer(call, parameter) : NULL;
        if (object && parameter->handle == HANDLE_COMMAND_BUFFER)
            return object->parent ? object->parent->handle : NULL;
        if (!given || !is_mapped((const void *)given, sizeof *given))
            continue;
        if (parameter->role == ROLE_HANDLE)
            return (const void *)given;
        if (is_mapped(*given, sizeof *given))
            return *given;
    }
    return NULL;
}

static void call_extension(struct call *call)
{
    const enum function_id row = row_of(call->function);
    call->callee = driver_extension(NULL, row);
    if (!call->callee)
        call->callee = driver_extension(handle_of_driver(call), row);
    if (call->callee)
        call_continue(call);
    else
        call->status = handle_types[call->function->parameters->handle].invalid;
}

static void run(enum level level, struct call *call)
{
    const struct function *function = call->function;
    const struct chain *chain = &chains[level][function->id];
    call->next = (const struct step *)text_string(&chain->steps);
    call->end = call->next + step_count(chain);
    if (function->extension_entry) {
        call_extension(call);
    } else {
        memcpy((void *)&call->callee, (const char *)tables_below[level] + function->table_offset,
               sizeof call->callee);
        call_continue(call);
    }
}

static void run_for_program(struct call *call, char *args)
{
    void *held[MOST_PARAMETERS];
    size_t count = 0;
    EACH_PARAMETER (parameter, call->function) {
        if (parameter->object_offset) {
            held[count] =
                object_find(class_of_handle(parameter->handle), call_pointer(call, parameter));
            memcpy(args + parameter->object_offset, (const void *)&held[count++], sizeof *held);
        }
    }
    run(LEVEL_PROGRAM, call);
    while (count)
        object_drop(held[--count]);
}

/* The transfer is large, and is filled only if it is asked for. */
static void begin_call(struct call *call, enum function_id id, const void *args)
{
    memset(call, 0, offsetof(struct call, transfer));
    call->function = &functions[id];
    call->args = args;
}

cl_int call_for_program(enum function_id id, void *args)
{
    struct call call;
    begin_call(&call, id, args);
    run_for_program(&call, args);
    json_decref(call.refusal);
    return call.status;
}

/* The quarantine leaves out what clsan and the driver free, which would push out the program's. */
struct outcome dispatch(enum level level, enum function_id id, void *args)
{
    struct call call;
    begin_call(&call, id, args);
    if (level == LEVEL_PROGRAM) {
        void *const *outer = stack_begin_at(STACK_FRAME);
        quarantine_frees(false);
        run_for_program(&call, args);
        quarantine_frees(true);
        stack_begin_at(outer);
    } else {
        run(level, &call);
    }
    json_decref(call.refusal);

    /* The call may have failed because this pointer is wild. */
    cl_int *errcode = call_pointer(&call, parameter_with(call.function, ROLE_ERRCODE));
    if (errcode && (call.status == CL_SUCCESS || is_mapped(errcode, sizeof *errcode)))
        *errcode = call.status;
    return (struct outcome){call.status, call.result};
}
