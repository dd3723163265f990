/* A kernel object has one set of arguments, which only one thread may be changing. */
#include "layer/api/rules.h"
#include "layer/call/findings.h"

#define HINT                                                                                      \
    "give each thread a kernel object of its own, or hold a lock from the first argument to the " \
    "launch"

/* The kernel has one for each argument. */
struct setter {
    uintptr_t thread;          /* that set it last */
    uintptr_t replaced_thread; /* whose value that replaced before any launch had used it, or 0 */
    bool is_used, has_launched, has_replaced_launched;
    struct stack replaced;
};

static bool differs(const struct argument *given, const struct argument *old)
{
    if (given->form == ARGUMENT_POINTER)
        return old->pointer != given->pointer;
    return old->size != given->size || old->bytes.length != (given->pointer ? given->size : 0) ||
           (old->bytes.length && memcmp(old->bytes.bytes, given->pointer, given->size) != 0);
}

/* Of `given`, `pointer` is the SVM pointer or the address of the bytes. */
static void note_setting(struct kernel *kernel, cl_uint index, struct argument given)
{
    OS_HOLD(&kernel->lock);
    if (!kernel->setters.length &&
        !text_grow(&kernel->setters, kernel->count * sizeof(struct setter)))
        return;
    struct setter *setter = (struct setter *)kernel->setters.bytes + index;
    const bool replaces = setter->thread && setter->thread != os_thread_key() && !setter->is_used &&
                          differs(&given, &kernel->arguments[index]);
    setter->replaced_thread = replaces ? setter->thread : 0;
    setter->thread = os_thread_key();
    setter->is_used = setter->has_launched = setter->has_replaced_launched = false;
    if (replaces)
        stack_capture(&setter->replaced);
}

SHARED_RULE(CHECKS, starts_with(function->name, "clSetKernel"), begin_change)
{
    struct kernel *kernel = call_first_object(call);
    uintptr_t nobody = 0;
    if (kernel && !atomic_compare_exchange_strong(&kernel->setter, &nobody, os_thread_key()))
        finding_set(violation(call, "kernel-argument", 0, HINT,
                              "changes kernel `%s` while another thread is changing it",
                              text_string(&kernel->name)),
                    "kernel", "%s", text_string(&kernel->name));
}

SHARED_RULE(FOLLOWS, starts_with(function->name, "clSetKernel"), end_change)
{
    struct kernel *kernel = call_first_object(call);
    if (kernel && kernel->setter == os_thread_key())
        atomic_store_explicit(&kernel->setter, 0, memory_order_release);
}

RULE(CHECKS, clSetKernelArg, check_argument)
{
    if (args->objects.kernel && !call->verdict->finding)
        note_setting(
            args->objects.kernel, args->arg_index,
            (struct argument){ARGUMENT_BYTES, .size = args->arg_size, .pointer = args->arg_value});
}

RULE(CHECKS, clSetKernelArgSVMPointer, check_pointer)
{
    if (args->objects.kernel && !call->verdict->finding)
        note_setting(args->objects.kernel, args->arg_index,
                     (struct argument){ARGUMENT_POINTER, .pointer = args->arg_value});
}

/* A thread may set defaults for another to replace, so this is not certain. */
static void warn_of(const struct kernel *kernel, size_t index, const struct stack *replaced)
{
    json_t *finding = finding_new("kernel-argument", SEVERITY_WARNING,
                                  "two threads each set argument %zu of kernel `%s` and launched "
                                  "it, and both launches had one thread's value",
                                  index, text_string(&kernel->name));
    finding_set(finding, "kernel", "%s", text_string(&kernel->name));
    finding_set(finding, "hint", HINT);
    finding_add_note(finding, replaced,
                     "the other value was replaced, before any launch had it, at");
    send_at_call(finding, NULL);
}

SHARED_RULE(FOLLOWS, IS_LAUNCH, note_launch)
{
    struct kernel *kernel = call_object(call, parameter_of_type(call->function, HANDLE_KERNEL));
    bool has_warned = false;
    if (!kernel || call->status)
        return;
    OS_HOLD(&kernel->lock);
    EACH_IN (struct setter, setter, kernel->setters) {
        setter->is_used = true;
        setter->has_launched |= setter->thread == os_thread_key();
        setter->has_replaced_launched |= setter->replaced_thread == os_thread_key();
        if (!setter->replaced_thread || !setter->has_launched || !setter->has_replaced_launched)
            continue;
        if (!has_warned)
            warn_of(kernel, (size_t)(setter - (struct setter *)kernel->setters.bytes),
                    &setter->replaced);
        has_warned = true;
        setter->replaced_thread = 0;
    }
}
