#include "layer/tracing/changes.h"

#include "layer/call/call.h"

static _Atomic uint64_t ticks, all_changed_at;

static void note_change(struct memory *memory, uint64_t time)
{
    if (memory)
        whole_of(memory, &(size_t){0})->changed_at = time;
}

uint64_t last_change_of(struct memory *memory)
{
    const uint64_t own = whole_of(memory, &(size_t){0})->changed_at, all = all_changed_at;
    return own > all ? own : all;
}

uint64_t note_launch_changes(struct kernel *kernel, const struct plan *plan)
{
    const uint64_t time = ++ticks;
    if (!kernel) {
        all_changed_at = time;
    } else if (plan) {
        for (cl_uint i = 0; i < kernel->count; i++)
            if (plan->twin->manifest.facts.written & region_bit(region_of_argument(i)))
                note_change(plan->arguments[i].memory, time);
    } else {
        OS_HOLD(&kernel->lock);
        for (cl_uint i = 0; i < kernel->count; i++)
            note_change(kernel->arguments[i].memory, time);
    }
    return time;
}

static void before_transfer(struct call *call)
{
    const struct transfer *transfer = call_transfer(call);
    const bool is_mapped =
        transfer->kind == TRANSFER_UNMAP
            ? transfer->mapping.writes
            : transfer->kind == TRANSFER_MAP && transfer->map_flags != CL_MAP_READ;
    note_change(is_mapped ? transfer->from.memory : transfer->to.memory, ++ticks);
}

static void before_unknown_change(struct call *call)
{
    (void)call;
    all_changed_at = ++ticks;
}

void observe_changes(void)
{
    EACH_FUNCTION (function) {
        if (function->transfer != TRANSFER_NONE && function->transfer != TRANSFER_READ)
            add_hook(PHASE_BEFORE, function->id, before_transfer);
        else if (function->id == CALL_clEnqueueNativeKernel ||
                 starts_with(function->name, "clEnqueueAcquire"))
            add_hook(PHASE_BEFORE, function->id, before_unknown_change);
    }
}
