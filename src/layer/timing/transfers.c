/* Times the commands that move bytes. */
#include "layer/timing/activities.h"
#include "layer/timing/spans.h"

static enum activity_class class_of(const struct function *function)
{
    const enum transfer_kind kind = function->transfer;
    return kind == TRANSFER_FILL ||
                   (kind == TRANSFER_COPY && function->id != CALL_clEnqueueSVMMemcpy)
               ? CLASS_COPY
               : CLASS_TRANSFER;
}

/* A stack costs more than a small transfer, so only the first of each rough size has one. */
static void time_transfer(struct call *call)
{
    const char *name = call->function->name;
    const size_t bytes = call_transfer(call)->bytes;
    struct timed_command command = time_command(call);
    json_t *description;
    if (!command.event)
        return;
    command.span.bytes = (int64_t)(bytes & INT64_MAX);
    command.span.activity =
        activity_for(KEY_OF((uintptr_t)name, (uint64_t)__builtin_clzll(bytes | 1)),
                     class_of(call->function), name, &description);
    if (description)
        send_activity(description);
    add_span(&command);
}

void observe_transfer_times(void)
{
    HOOK_EACH(PHASE_AROUND,
              session->settings.times_commands &&
                  (function->transfer || function->id == CALL_clEnqueueMigrateMemObjects),
              time_transfer);
}
