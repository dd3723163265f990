/* For a host that is written in Python: completes the stacks that the layer captures, keeps the
 * origins of programs, and runs inside.py in the interpreter. */
#include "layer/call/call.h"
#include "layer/objects/kernel.h"
#include "layer/python/frames.h"
#include "layer/python/origins.h"
#include "layer/shadows/annotate.h"
#include "os/python.h"
#include "protocol/python.h"
#include "protocol/rewriting.h"

extern const char inside_python[];

/* Of the program that this thread's call is about, or 0. */
static _Thread_local uint64_t origin;

static void complete_stack(struct stack *stack)
{
    add_python_frames(stack);
    stack->origin = origin;
}

static const struct call_parameter *kernel_or_program(const struct function *function)
{
    EACH_PARAMETER (parameter, function)
        if (parameter->object_offset &&
            (parameter->handle == HANDLE_KERNEL || parameter->handle == HANDLE_PROGRAM))
            return parameter;
    return NULL;
}

static void call_with_origin(struct call *call)
{
    const struct object *object = call_object(call, kernel_or_program(call->function));
    const struct program *program =
        (const void *)(object && object->class == &kernel_class ? object->parent : object);
    const uint64_t outer = origin;
    origin = program ? program->origin : 0;
    call_continue(call);
    origin = outer;
}

static void hand_out(uint64_t buffer, uint64_t pointer, uint64_t size)
{
    /* NOLINTBEGIN(performance-no-int-to-ptr): Python has them as numbers */
    annotate(&(struct clsan_annotation){CLSAN_HANDED_OUT, (cl_mem)(uintptr_t)buffer,
                                        (void *)(uintptr_t)pointer, .size = size});
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* No lock of the layer's is held here, so the interpreter may release objects meanwhile. */
static void update_interpreter(struct call *call)
{
    bool has_failed = false;
    char *paths OS_FREED = os_python_update(inside_python, hand_out, &has_failed);
    (void)call;
    for (const char *path = paths; path && *path; path += strlen(path) + 1)
        add_possible_source(path);
    if (has_failed)
        send_notice("cannot follow this PyOpenCL's memory pools, whose blocks are therefore "
                    "checked as whole buffers");
}

/* One that is made of binaries, or linked, has the source that it was built from. With several
 * sources, a line could be of any. */
static void program_made(struct call *call)
{
    const int saved = errno;
    HELD struct program *program = object_find(&program_class, call->result);
    if (!program)
        return;
    SCOPED_INPUTS inputs =
        program_inputs(program, program->builds ? program->builds->device : NULL);
    struct span units = span_of(&inputs.units);
    const struct span order = field_at(fields_next(&units), UNIT_ORDER);
    program->origin = keep_origin(program->has_source ? span_of(&program->source)
                                  : units.length      ? (struct span){"", 0}
                                                      : field_at(order, ORDER_SOURCE));
    errno = saved;
}

void observe_python(void)
{
    const char *scope = getenv(SCOPE_VARIABLE), *refusal = getenv(NO_PYTHON_VARIABLE);
    if (scope && !stack_scope)
        stack_scope = strtoull(scope, NULL, 10);
    const enum os_python python = refusal && *refusal ? OS_NO_PYTHON : os_python_find();
    if (python == OS_PYTHON_UNKNOWN)
        send_notice("findings will have no lines of Python, and PyOpenCL's memory pools are not "
                    "followed: that needs CPython 3.8 to 3.14, built with its global lock");
    if (python != OS_PYTHON_KNOWN)
        return;
    stack_completer = complete_stack;
    HOOK_EACH(PHASE_BEFORE, function->makes == HANDLE_CONTEXT || function->makes == HANDLE_PROGRAM,
              update_interpreter);
    HOOK_EACH(PHASE_SUCCESS, function->makes == HANDLE_PROGRAM, program_made);
    HOOK_EACH(PHASE_AROUND, kernel_or_program(function), call_with_origin);
}
