/* A kernel object has one set of arguments, which only one thread may be changing. */
#include "layer/api/call.h"
#include "layer/objects/kernel.h"

#define HINT                                                                                      \
    "give each thread a kernel object of its own, or hold a lock from the first argument to the " \
    "launch"

/* The kernel has one for each argument. */
struct setter {
    uintptr_t thread; /* that set it last */
    uintptr_t loser;  /* whose value that replaced before any launch had used it, or 0 */
    bool is_used, has_winner_launched, has_loser_launched;
    struct stack replaced;
};

static bool changes_kernel(const struct call *call)
{
    return call->function == ID_clSetKernelArg || call->function == ID_clSetKernelArgSVMPointer ||
           call->function == ID_clSetKernelExecInfo;
}

static bool differs(const struct call *call, const struct argument *argument)
{
    if (call->function == ID_clSetKernelArgSVMPointer)
        return argument->pointer != POINTER(2);
    return argument->size != NUMBER(2) || argument->bytes.length != (POINTER(3) ? NUMBER(2) : 0) ||
           (argument->bytes.length && memcmp(argument->bytes.bytes, POINTER(3), NUMBER(2)) != 0);
}

static void note_setting(const struct call *call, struct kernel *kernel)
{
    os_lock(&kernel->lock);
    if (!kernel->setters.length)
        text_grow(&kernel->setters, kernel->count * sizeof(struct setter));
    struct setter *setter =
        kernel->setters.length ? (struct setter *)kernel->setters.bytes + NUMBER(1) : NULL;
    if (setter) {
        const bool robs = setter->thread && setter->thread != os_thread_key() && !setter->is_used &&
                          differs(call, &kernel->arguments[NUMBER(1)]);
        setter->loser = robs ? setter->thread : 0;
        setter->thread = os_thread_key();
        setter->is_used = setter->has_winner_launched = setter->has_loser_launched = false;
        if (robs)
            stack_capture(&setter->replaced);
    }
    os_unlock(&kernel->lock);
}

void check_sharing(struct call *call)
{
    struct kernel *kernel = call->objects[0];
    uintptr_t nobody = 0;
    if (!changes_kernel(call) || !kernel)
        return;
    call->is_setting = atomic_compare_exchange_strong(&kernel->setter, &nobody, os_thread_key());
    if (!call->is_setting)
        finding_set(object_to(call, "kernel-argument", 0, HINT,
                              "changes kernel `%s` while another thread is changing it",
                              text_string(&kernel->name)),
                    "kernel", "%s", text_string(&kernel->name));
    if (call->function != ID_clSetKernelExecInfo && NUMBER(1) < kernel->count && !call->finding)
        note_setting(call, kernel);
}

/* A thread may set defaults for another to replace, so this is not certain. */
static void warn_of(const struct kernel *kernel, size_t index, const struct stack *replaced)
{
    struct stack here;
    stack_capture(&here);
    json_t *finding = finding_new("kernel-argument", SEVERITY_WARNING,
                                  "two threads each set argument %zu of kernel `%s` and launched "
                                  "it, and both launches had one thread's value",
                                  index, text_string(&kernel->name));
    finding_set(finding, "kernel", "%s", text_string(&kernel->name));
    finding_set(finding, "hint", HINT);
    finding_add_note(finding, replaced,
                     "the other value was replaced, before any launch had it, at");
    finding_set_stack(finding, &here);
    session_send(finding);
}

static void note_launch(struct kernel *kernel)
{
    bool has_warned = false;
    os_lock(&kernel->lock);
    EACH_IN (struct setter, setter, kernel->setters) {
        setter->is_used = true;
        setter->has_winner_launched |= setter->thread == os_thread_key();
        setter->has_loser_launched |= setter->loser == os_thread_key();
        if (!setter->loser || !setter->has_winner_launched || !setter->has_loser_launched)
            continue;
        if (!has_warned)
            warn_of(kernel, (size_t)(setter - (struct setter *)kernel->setters.bytes),
                    &setter->replaced);
        has_warned = true;
        setter->loser = 0;
    }
    os_unlock(&kernel->lock);
}

void follow_sharing(struct call *call)
{
    if (call->is_setting)
        ((struct kernel *)call->objects[0])->setter = 0;
    else if ((call->function == ID_clEnqueueNDRangeKernel || call->function == ID_clEnqueueTask) &&
             call->objects[1] && !call->status)
        note_launch(call->objects[1]);
}
