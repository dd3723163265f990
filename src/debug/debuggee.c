#include "debug/debuggee.h"

#include "debug/memory.h"
#include "debug/position.h"
#include "supervise/child.h"

enum { COMPILING_SECONDS = 600 };

void debuggee_open(struct debuggee *debuggee)
{
    sources_read(&debuggee->sources, debuggee->folder, debuggee->capture);
    map_buffers(debuggee);
}

static void free_run(struct tracing *run)
{
    if (run)
        tracing_free(run);
    free(run);
}

void debuggee_free(struct debuggee *debuggee)
{
    free_run(debuggee->run);
    unmap_buffers(debuggee);
    sources_free(&debuggee->sources);
    text_free(&debuggee->types.rows);
    text_free(&debuggee->step_flags);
    text_free(&debuggee->problem);
}

static bool fail(struct debuggee *debuggee, const char *problem)
{
    text_free(&debuggee->problem);
    text_add(&debuggee->problem, problem);
    return false;
}

static bool run_launch(struct debuggee *debuggee, const uint64_t item[3], struct tracing *run)
{
    run->capture = debuggee->folder;
    run->device = debuggee->device;
    run->mode = debuggee->mode;
    run->seconds = debuggee->seconds;
    run->patience = debuggee->seconds + COMPILING_SECONDS;
    run->item_count = 1;
    memcpy(run->items[0], item, sizeof run->items[0]);
    return run_tracing(run) ||
           fail(debuggee, interruption() ? "it was interrupted" : text_string(&run->problem));
}

bool record_item(struct debuggee *debuggee, const uint64_t item[3], struct window window)
{
    struct tracing *run = calloc(1, sizeof *run);
    if (!run)
        return fail(debuggee, "out of memory");
    run->kept_points = window.points;
    run->kept_after = window.after;
    const bool is_recorded =
        run_launch(debuggee, item, run) &&
        (run->traces[0]->step_count || fail(debuggee, "the work-item ran no statement")) &&
        (types_follow(&debuggee->types, &run->manifest) ||
         fail(debuggee, "the kernel was read differently this time"));
    free_run(is_recorded ? debuggee->run : run);
    if (!is_recorded)
        return false;
    memcpy(debuggee->item, run->items[0], sizeof debuggee->item);
    debuggee->run = run;
    debuggee->trace = run->traces[0];
    debuggee->trace->manifest = &debuggee->types.manifest;
    flag_steps(debuggee->trace, &debuggee->step_flags);
    return true;
}

bool record_writes(struct debuggee *debuggee, uint32_t object, int64_t offset, uint64_t size,
                   struct tracing *run)
{
    *run = (struct tracing){.is_brief = true,
                            .watched = object,
                            .watched_offset = (uint64_t)offset,
                            .watched_size = size};
    return run_launch(debuggee, debuggee->item, run);
}

bool is_argument_memory(const struct debuggee *debuggee, uint32_t object)
{
    return object < items_at(debuggee->capture, "arguments") &&
           object < debuggee->types.manifest.objects.count;
}
