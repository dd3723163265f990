/* Times launches. Those of one kernel, of one source, over one range are one activity. */
#include "layer/timing/activities.h"
#include "layer/timing/native_run.h"
#include "layer/timing/spans.h"

#include <xxhash.h>

enum { MOST_NATIVE_RUNS = 4 /* of one kernel */ };

static uint64_t kernel_hash(const struct kernel *kernel)
{
    const struct program *program = program_of(kernel);
    return XXH3_64bits_withSeed(kernel->name.bytes, kernel->name.length,
                                program ? program->hash : 0);
}

static uint64_t range_hash(const struct launching *launch)
{
    size_t sizes[6] = {0};
    for (size_t i = 0; i < launch->dimensions; i++) {
        sizes[i] = launch->global[i];
        sizes[3 + i] = launch->local ? launch->local[i] : 0;
    }
    return XXH3_64bits_withSeed(sizes, sizeof sizes, (uintptr_t)launch->device);
}

static uint64_t scalars_hash(struct kernel *kernel)
{
    uint64_t hash = 0;
    OS_HOLD(&kernel->lock);
    for (const struct argument *at = kernel->arguments; at < kernel->arguments + kernel->count;
         at++)
        if (!at->memory)
            hash = XXH3_64bits_withSeed(at->bytes.bytes, at->bytes.length, hash);
    return hash;
}

static bool wants_native_run(uint64_t kernel, struct span key)
{
    const unsigned both = GROUP_PERFORMANCE | GROUP_BOUNDS;
    unsigned count = 0;
    if ((session->settings.checks & both) != both || is_known_activity(key))
        return false;
    table_get(KEY_OF(kernel), &count, sizeof count);
    count++;
    table_put(KEY_OF(kernel), &count, sizeof count);
    return count <= MOST_NATIVE_RUNS;
}

static void set_activity(struct time_span *span, const struct launching *launch, struct span key)
{
    json_t *description;
    span->activity =
        activity_for(key, CLASS_KERNEL, text_string(&launch->kernel->name), &description);
    const struct span first_scalars = KEY_OF((uint64_t)span->activity, CLASS_KERNEL);
    const uint64_t scalars = scalars_hash(launch->kernel);
    uint64_t first = 0;
    if (description) {
        table_put(first_scalars, &scalars, sizeof scalars);
        describe_launch(description, launch);
        send_activity(description);
    }
    table_get(first_scalars, &first, sizeof first);
    span->flags |= scalars == first ? SPAN_LIKE_FIRST : 0;
}

static void time_launch(struct call *call)
{
    const struct launching launch = launching_of(call);
    if (!is_known_launch(&launch) || !launch.global) {
        call_continue(call);
        return;
    }
    const uint64_t kernel = kernel_hash(launch.kernel);
    const struct span key = KEY_OF(kernel, range_hash(&launch));
    struct native_run run = {0};
    if (wants_native_run(kernel, key))
        run = native_run_prepare(&launch);
    struct timed_command command = time_command(call);
    command.span.flags = call->ran_twin ? SPAN_WITH_CHECKS : 0;
    if (command.event)
        set_activity(&command.span, &launch, key);
    const int64_t length = native_run_time(&run, &launch, call->ran_twin ? command.event : NULL);
    if (length >= 0)
        send_native_time(command.span.activity, length);
    if (command.event)
        add_span(&command);
}

void observe_launch_times(void)
{
    if (session->settings.times_commands)
        hook_launches(PHASE_AROUND, time_launch);
}
